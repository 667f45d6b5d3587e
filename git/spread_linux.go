package git

import (
	"os"

	"golang.org/x/sys/unix"
)

// topOfHierarchies is ext4's FS_TOPDIR_FL, which "chattr +T" sets.
const topOfHierarchies = 0x00020000

// spread tells the file system that the folders in dir are unrelated, so that it
// places them apart. Otherwise ext4 packs every repository into the same inode
// tables, and each new file costs a search past all that were lately removed
// there. It is only a hint, which other file systems refuse.
func spread(dir string) {
	f, err := os.Open(dir)
	if err != nil {
		return
	}
	defer f.Close()
	if flags, err := unix.IoctlGetUint32(int(f.Fd()), unix.FS_IOC_GETFLAGS); err == nil && flags&topOfHierarchies == 0 {
		_ = unix.IoctlSetPointerInt(int(f.Fd()), unix.FS_IOC_SETFLAGS, int(flags|topOfHierarchies))
	}
}
