package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/sandbox"
	"deskforce/office/work"
)

var noSandbox = sync.OnceValue(func() error { return sandbox.New(sandbox.Config{}).Check() })

const (
	stampsOrder = "The stamps"
	stampCount  = 3

	// stampCommand prints what no other run of it would, and adds that to a text and to a binary, executable file.
	stampCommand = `echo stamp-$(cat /proc/sys/kernel/random/uuid) | tee -a stamps.txt && (printf '\0'; cat stamps.txt) >seal && chmod +x seal && sleep 0.03`
)

var stampPattern = regexp.MustCompile(`stamp-[0-9a-f-]{36}`)

// allowCommands puts bubblewrap alone on the program's PATH, which spares each start a search for interpreters.
func (o *ordeal) allowCommands() {
	bwrap, err := exec.LookPath("bwrap")
	o.ok(err)
	folder := o.t.TempDir()
	o.ok(os.Symlink(bwrap, filepath.Join(folder, "bwrap")))
	o.env = append(o.env, "PATH="+folder)
}

// stampsReply has two commands in one reply, and then one beside finish.
func stampsReply(turn int) mt.Reply {
	stamp := mt.Tool("run", "command", stampCommand)
	if turn == 0 {
		return mt.Use(stamp, stamp)
	}
	return mt.Use(stamp, mt.Finish("All is stamped."))
}

// stampingStory ends the process each time that it finds a command's result stored: so during the next
// command, during the call that reads the results, and during the commit.
func (o *ordeal) stampingStory(c *slacksim.Channel) error {
	o.stamps = map[work.RequestID][]string{}
	board, err := o.assign(c, "--to Kit --no-plan --budget 40", stampsOrder)
	for tick := time.Tick(5 * time.Millisecond); err == nil; err = o.ctx.Err() {
		reported := len(holding(board.Thread(), "[Request changes]")) > 0
		if o.noteStamps() {
			p := o.trap.Load()
			p.byCommand.Store(true)
			p.spring()
		}
		for id, stamps := range o.stamps {
			if len(stamps) > stampCount {
				return fmt.Errorf("a command of request %d ran again after it had its result: %v", id, stamps)
			}
		}
		if reported {
			return nil
		}
		<-tick
	}
	return err
}

// noteStamps reports whether there is a result that it had not seen.
func (o *ordeal) noteStamps() (fresh bool) {
	db := o.database("mode=ro") // not kept open, so that each start recovers the database as it would alone
	defer db.Close()
	rows, err := db.Query(`SELECT request, CAST(doc AS TEXT) FROM tool_calls WHERE state = 'done' ORDER BY id`)
	if err != nil { // as while it is being recovered
		return false
	}
	defer rows.Close()
	var id work.RequestID
	var doc string
	for rows.Next() && rows.Scan(&id, &doc) == nil {
		if stamp := stampPattern.FindString(doc); stamp != "" && !slices.Contains(o.stamps[id], stamp) {
			o.stamps[id], fresh = append(o.stamps[id], stamp), true
		}
	}
	return fresh
}

// checkStamps wants the files to hold one result for each command, among them all that were ever seen stored, and the
// model to have read those. Not every result is seen: a report drops them, and may come after the story has ended.
func (o *ordeal) checkStamps(r *work.Request) {
	text := o.git(r.Project, "show", "HEAD:stamps.txt")
	stamps := strings.Fields(text)
	if o.want("results of the commands of "+r.Text, len(stamps), stampCount); len(stamps) != stampCount {
		return
	}
	for _, seen := range o.stamps[r.ID] {
		o.want("stamps.txt holds the stored result "+seen, slices.Contains(stamps, seen), true)
	}
	for _, c := range o.models.Calls() {
		if read := stampPattern.FindAllString(c.Text(), -1); c.Request == int64(r.ID) && len(read) > 0 {
			o.want("results that the model read", read, stamps[:2])
		}
	}
	o.want("seal", fmt.Sprintf("%q", o.git(r.Project, "show", "HEAD:seal")), fmt.Sprintf("%q", "\x00"+text))
	o.want("the mode of seal", strings.Fields(o.git(r.Project, "ls-tree", "HEAD", "seal"))[0], "100755")
}
