package bottest

import (
	"errors"

	"deskforce/storage"
)

// Settle waits until nothing more happens without a person, a timer or a forge: the app has heard
// every event, no job of the bot's runs, and the office has no work under way. So every input has
// acted and had its answer, and every board and Home is true.
func (s *Story) Settle() {
	s.t.Helper()
	for {
		idle := s.bot.Idle()
		Receive(s, "the bot's jobs to end", idle)
		s.Await("the office to come to rest", s.atRest)
		s.OK(s.Flush(s.Ctx))
		if s.bot.Idle() == idle { // no job has started, and only a job gives the office work
			return
		}
	}
}

// Await waits for something to be so in the database.
func (s *Story) Await(what string, met func() bool) {
	s.t.Helper()
	changed, stop := s.DB.Signal(nil)
	defer stop()
	for !met() {
		Receive(s, what, changed)
	}
}

// atRest looks from inside a transaction, which sees one moment, and returns only once all before
// it have woken whom they concern. It undoes itself, so that it wakes nobody.
func (s *Story) atRest() bool {
	s.t.Helper()
	left, looked := 0, errors.New("only a look")
	var failure error
	count := func(n int, err error) { left, failure = left+n, errors.Join(failure, err) }
	err := s.DB.Write(func(tx *storage.Tx) error {
		count(length(tx.WaitingThreads()))
		count(length(tx.Waiting("")))
		count(length(tx.BusyRequests()))
		count(length(tx.OpenCalls()))
		count(length(tx.ApprovedForLater()))
		count(length(tx.OutsideCallsUnderWay()))
		count(length(tx.Addressees()))
		count(length(tx.StaleBoards()))
		return looked
	})
	if !errors.Is(err, looked) {
		failure = err
	}
	s.OK(failure)
	return left == 0
}

func length[T any](list []T, err error) (int, error) { return len(list), err }
