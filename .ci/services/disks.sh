# shellcheck shell=bash
# What the tests need to mount disks of their own: root, a loop device, FUSE and an exFAT driver.

prepare_disks() {
    [[ $EUID == 0 && -e /dev/fuse && -e /dev/loop-control ]] || return
    unshare --mount true || return
    if [[ -x /usr/sbin/mkfs.exfat && -x /usr/sbin/mount.exfat-fuse ]]; then
        return 0
    fi
    apt-get update -qq || return
    apt-get install -qq --yes exfat-fuse exfatprogs >/dev/null
}
