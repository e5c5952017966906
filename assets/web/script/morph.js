// Changes a part of the page into its new version, and touches only what differs.
//
// Replacing it would lose the focus, the selection, the scroll and whatever is half typed.

/**
 * @param {Element} parent
 * @param {ParentNode} wanted Its children are used up.
 */
export function morphChildren(parent, wanted) {
  const wantedIds = new Set(Array.from(wanted.children, (child) => child.id));
  /** @type {Map<string, Element>} */
  const byId = new Map();
  for (const child of [...parent.children].filter((it) => it.id)) {
    if (wantedIds.has(child.id)) {
      byId.set(child.id, child);
    } else {
      child.remove();
    }
  }

  /** @type {ChildNode | null} */
  let place = parent.firstChild;
  for (const next of [...wanted.childNodes]) {
    /** @type {ChildNode | null | undefined} */
    const existing = idOf(next) ? byId.get(idOf(next)) : place;
    if (!existing || !areAlike(existing, next)) {
      parent.insertBefore(next, place);
      continue;
    }
    if (existing === place) {
      place = place.nextSibling;
    } else {
      parent.insertBefore(existing, place);
    }
    morph(existing, next);
  }

  while (place) {
    /** @type {ChildNode} */
    const leftOver = place;
    place = place.nextSibling;
    leftOver.remove();
  }
}

/**
 * @param {Node} existing
 * @param {Node} wanted
 */
function morph(existing, wanted) {
  if (!(existing instanceof Element && wanted instanceof Element)) {
    if (existing.nodeValue !== wanted.nodeValue) {
      existing.nodeValue = wanted.nodeValue;
    }
    return;
  }
  if (existing.isEqualNode(wanted)) {
    return;
  }
  for (const name of new Set([...existing.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    // What the person has unfolded stays so.
    if (name === "open" || value === existing.getAttribute(name)) {
      continue;
    }
    if (value === null) {
      existing.removeAttribute(name);
    } else {
      existing.setAttribute(name, value);
    }
  }
  morphChildren(existing, wanted);
}

/**
 * @param {Node} one
 * @param {Node} other
 */
function areAlike(one, other) {
  const isOtherFold = one instanceof HTMLDetailsElement && one.className !== classOf(other);
  return one.nodeName === other.nodeName && idOf(one) === idOf(other) && !isOtherFold;
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

/** @param {Node} node */
function classOf(node) {
  return node instanceof Element ? node.className : "";
}
