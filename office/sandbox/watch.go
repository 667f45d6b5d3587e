package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

const watchInterval = 100 * time.Millisecond

// watch stops the job under the process root when it passes a limit on time, memory, processes or disk.
// Resource limits would not do, since they count each process apart, and control groups need privileges.
func watch(ctx context.Context, root int, limits Limits, disk *diskMeter, stop context.CancelCauseFunc) {
	deadline, tick := time.After(limits.Time), time.Tick(watchInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-deadline:
			stop(overtime(limits.Time))
		case <-tick:
			switch processes, memory := usage(root); {
			case memory > limits.Memory:
				stop(breach("it used more than " + size(limits.Memory) + " of memory"))
			case processes > limits.Processes:
				stop(breach(fmt.Sprintf("it started more than %d processes", limits.Processes)))
			}
			if passed := disk.check(); passed != "" {
				stop(passed)
			}
		}
	}
}

// usage counts the processes under root and their resident memory. Orphans are among them, since the
// sandbox's first process adopts those.
func usage(root int) (processes int, memory int64) {
	const parentField, pagesField = 1, 21 // after the command's name
	children, pages := map[int][]int{}, map[int]int64{}
	entries, _ := os.ReadDir("/proc") // bubblewrap does not start without it
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // empty if the process has just ended
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > pagesField {
			parent, _ := strconv.Atoi(fields[parentField])
			children[parent] = append(children[parent], pid)
			pages[pid], _ = strconv.ParseInt(fields[pagesField], 10, 64)
		}
	}
	for queue := []int{root}; len(queue) > 0; processes++ {
		pid := queue[0]
		queue = append(queue[1:], children[pid]...)
		delete(children, pid)
		memory += pages[pid] * int64(os.Getpagesize())
	}
	return processes, memory
}
