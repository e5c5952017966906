// The helper of translate.loop. It prints a JSON array of what is wrong with one language.

/** @type {(language: string) => Record<string, unknown>} */
function messagesOf(language) {
  const path = `locales/${language}.json`;
  return listFiles("locales").includes(path) ? JSON.parse(readFile(path)) : {};
}

/** @param {string} message */
function placeholdersIn(message) {
  const placeholders = message.match(/\{\w+\}/g) ?? [];
  return placeholders.sort().join(" ");
}

/** @type {Record<string, string>} */
const originals = JSON.parse(readFile("locales/en.json"));
const translations = messagesOf(args.language);

const problems = [];
for (const [key, original] of Object.entries(originals)) {
  const translation = translations[key];
  if (typeof translation !== "string" || translation.trim() === "") {
    problems.push(`${key} is missing`);
  } else if (placeholdersIn(translation) !== placeholdersIn(original)) {
    problems.push(`${key} must have the placeholders of "${original}"`);
  }
}
print(problems);
