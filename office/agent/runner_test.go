package agent

import (
	"errors"
	"testing"
	"time"

	"deskforce/office/work"
	"deskforce/storage"
)

func TestANoticeFromARecordReachesTheOutbox(t *testing.T) {
	db, err := storage.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	r := &work.Request{Rounds: []*work.Round{{ID: 1, Task: 1, State: work.Running}}}
	r.Start(1, time.Now())
	if err := db.Write(func(tx *storage.Tx) error { return errors.Join(tx.AddRequest(r), tx.SaveRequest(r, time.Now())) }); err != nil {
		t.Fatal(err)
	}
	s := &runner{Agent: New(Config{DB: db, Now: time.Now}, nil, nil), r: r, round: r.Round(1)}
	stored := s.store(func(_ *storage.Tx, r *work.Request, _ *work.Round) error {
		r.Tell("Hello")
		return nil
	})
	if letters, err := db.Outbox(r.ID); stored != nil || err != nil || len(letters) != 1 {
		t.Errorf("%d letters (%v, %v)", len(letters), stored, err)
	}
}
