package sandbox

import (
	"io/fs"
	"path/filepath"
	"time"
)

const (
	// reserve is the free space that is kept for the office itself.
	reserve = 256 << 20
	// block is the least that a file or folder counts for, which bounds their number too.
	block = 4 << 10
)

// A diskMeter holds a job to its limit on disk space. Quotas need privileges, so it adds up the job's
// folders: from time to time, and at once when the disk's free space falls.
type diskMeter struct {
	folders []string
	limit   int64

	freeAtStart, freeAtCount int64
	nextCount                time.Time
	full                     bool
}

func newDiskMeter(job Job) *diskMeter {
	m := &diskMeter{limit: job.Limits.Disk, nextCount: time.Now().Add(time.Second)}
	for _, mount := range job.mounts() {
		if mount.Writable {
			m.folders = append(m.folders, mount.Source)
		}
	}
	if len(m.folders) > 0 {
		m.freeAtStart, _ = freeSpace(m.folders[0])
		m.freeAtCount = m.freeAtStart
	}
	return m
}

// check returns the limit that the job has passed, or "".
func (m *diskMeter) check() breach {
	if len(m.folders) == 0 {
		return ""
	}
	free, known := freeSpace(m.folders[0])
	if known && free < reserve && free < m.freeAtStart-reserve/16 {
		m.full = true
		return "the machine's disk is nearly full"
	}
	began := time.Now()
	if m.freeAtCount-free < m.limit/16 && began.Before(m.nextCount) {
		return ""
	}
	var used int64
	for _, folder := range m.folders {
		used += DiskUse(folder)
	}
	// Counting takes a twentieth of the time at most.
	m.freeAtCount, m.nextCount = free, time.Now().Add(max(time.Second, 20*time.Since(began)))
	if used <= m.limit {
		return ""
	}
	m.full = true
	return breach("it used more than " + size(m.limit) + " of disk")
}

// DiskUse returns about how many bytes a folder takes. What cannot be read, or has just gone, is left out.
func DiskUse(folder string) (used int64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			used += max(info.Size(), block)
		}
		return nil
	})
	return used
}
