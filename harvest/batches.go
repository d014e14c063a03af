package harvest

import (
	"runtime/debug"
	"time"

	"golang.org/x/sync/errgroup"

	"almanac/data"
	"almanac/internal/utc"
)

// A commit waits for a day to be whole, so that its files are written once. These bound the wait,
// and with it the memory held and the work that a kill can cost.
const (
	// Whole days are committed once they have this many rows, or after this long.
	wholeDayRows     = 20_000
	wholeDayInterval = 2 * time.Second
	// Past any of these, every day is committed as it is.
	maxRowsHeld     = 1_500_000
	maxWideRowsHeld = 400_000
	maxInterval     = 30 * time.Second
)

// batcher holds fetched rows until their day is due to be committed.
type batcher struct {
	held      data.Batch
	tasksLeft map[utc.Time]int // by the midnight that starts their day
	// others is how many more batchers, of other repositories, hold rows within the same bounds.
	others int
}

// commitOutcomes gathers outcomes into batches until there are no more, and commits one while it gathers the next.
func (h *harvester) commitOutcomes(tasks []*task, outcomes <-chan outcome) error {
	b := &batcher{held: data.Batch{}, tasksLeft: map[utc.Time]int{}}
	tasksLeftOfRun := map[*run]int{}
	for _, t := range tasks {
		b.tasksLeft[t.run.Created.Midnight()]++
		tasksLeftOfRun[t.run]++
	}
	var committing errgroup.Group // it has at most one commit under way
	lastCommit := time.Now()
	for o := range outcomes {
		o.addRows(b.held.On(o.task.run.Created))
		b.tasksLeft[o.task.run.Created.Midnight()]--
		if !o.partial {
			h.countDone(o, tasksLeftOfRun)
		}
		b.others = int(h.fetching.Load()) - 1
		batch := b.takeDue(time.Since(lastCommit), o.committed != nil)
		if len(batch) == 0 {
			continue
		}
		if err := committing.Wait(); err != nil {
			return err
		}
		lastCommit = time.Now()
		if o.committed != nil {
			debug.FreeOSMemory() // or what it took to read a heavy artifact would add to what it takes to commit it
		}
		committing.Go(func() error { return h.commit(batch) })
		if o.committed != nil {
			if err := committing.Wait(); err != nil {
				return err
			}
			close(o.committed)
		}
	}
	if err := committing.Wait(); err != nil {
		return err
	}
	if len(b.held) == 0 {
		return nil
	}
	return h.commit(b.held)
}

// countDone takes a finished task into the summary, and reports the progress.
func (h *harvester) countDone(o outcome, tasksLeftOfRun map[*run]int) {
	switch o.artifactState {
	case data.Read:
		h.summary.Downloads++
	case data.Expired:
		h.summary.Expired++
	case data.Unreadable:
		h.summary.Unreadable++
	default: // the task had no artifact, or changed none
	}
	tasksLeftOfRun[o.task.run]--
	if tasksLeftOfRun[o.task.run] > 0 {
		return
	}
	h.summary.Runs++
	if h.Progress != nil {
		h.Progress(h.summary.Runs, len(tasksLeftOfRun))
	}
}

// takeDue removes and returns the days that are to be committed now. waited is the time since the last commit.
// If urgent is set, all are due.
func (b *batcher) takeDue(waited time.Duration, urgent bool) data.Batch {
	var allRows, wideRows, rowsOfWholeDays int
	for day, rows := range b.held {
		allRows += rows.Len()
		wideRows += countWide(rows)
		if b.isWhole(day) {
			rowsOfWholeDays += rows.Len()
		}
	}
	sharers := b.others + 1
	isFull := allRows > maxRowsHeld/sharers || wideRows > maxWideRowsHeld/sharers
	allAreDue := urgent || isFull || waited > maxInterval
	wholeDaysAreDue := rowsOfWholeDays >= wholeDayRows || waited >= wholeDayInterval
	if !allAreDue && !wholeDaysAreDue {
		return nil
	}
	due := data.Batch{}
	for day, rows := range b.held {
		if allAreDue || b.isWhole(day) {
			due[day] = rows
			delete(b.held, day)
		}
	}
	return due
}

func (b *batcher) isWhole(day utc.Time) bool { return b.tasksLeft[day] == 0 }

// countWide counts the rows that take several times the memory of a test result. A test's name counts as two,
// and a long one as more.
func countWide(rows *data.Rows) int {
	const bytesOfAWideRow = 50
	names := max(2*rows.Results.Names(), rows.Results.NameBytes()/bytesOfAWideRow)
	return rows.Len() - rows.Results.Len() + names
}
