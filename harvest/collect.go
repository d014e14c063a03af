package harvest

import (
	"time"

	"almanac/data"
	"almanac/internal/utc"
)

// A commit waits for a day to be whole, so that its files are written once. These bound the wait,
// and with it the memory held and the work that a kill can cost.
const (
	wholeDayRows     = 20_000
	wholeDayInterval = 2 * time.Second
	maxRowsHeld      = 1_500_000
	maxWideRowsHeld  = 400_000 // other rows, and the names of tests, take several times the memory of a test result
	maxInterval      = 30 * time.Second
)

// collect gathers outcomes into batches, and commits one while it gathers the next.
func (h *harvester) collect(tasks []*task, outcomes <-chan outcome) error {
	leftOfDay, leftOfRun := map[utc.Time]int{}, map[*run]int{}
	for _, t := range tasks {
		leftOfDay[t.run.Created.Midnight()]++
		leftOfRun[t.run]++
	}
	committed := make(chan error, 1)
	committed <- nil
	held, last := data.Batch{}, time.Now()
	flush := func(batch data.Batch) error {
		if err := <-committed; err != nil {
			return err
		}
		for day := range batch {
			delete(held, day)
		}
		last = time.Now()
		go func() { committed <- h.commit(batch) }()
		return nil
	}
	for o := range outcomes {
		o.add(held.On(o.run.Created))
		o.done = true
		h.summary.count(o.state)
		leftOfDay[o.run.Created.Midnight()]--
		if leftOfRun[o.run]--; leftOfRun[o.run] == 0 {
			if h.summary.Runs++; h.Progress != nil {
				h.Progress(h.summary.Runs, len(leftOfRun))
			}
		}
		if batch := due(held, leftOfDay, time.Since(last)); len(batch) > 0 {
			if err := flush(batch); err != nil {
				return err
			}
		}
	}
	if err := <-committed; err != nil || len(held) == 0 {
		return err
	}
	return h.commit(held)
}

// due picks the days that are to be committed now.
func due(held data.Batch, leftOfDay map[utc.Time]int, waited time.Duration) data.Batch {
	var rows, results, ofWholeDays int
	for day, r := range held {
		n := r.Len()
		rows, results = rows+n, results+r.Results.Len()-2*r.Results.Names()
		if leftOfDay[day] == 0 {
			ofWholeDays += n
		}
	}
	everything := rows > maxRowsHeld || rows-results > maxWideRowsHeld || waited > maxInterval
	if !everything && ofWholeDays < wholeDayRows && waited < wholeDayInterval {
		return nil
	}
	batch := data.Batch{}
	for day, r := range held {
		if everything || leftOfDay[day] == 0 {
			batch[day] = r
		}
	}
	return batch
}

func (s *Summary) count(state data.ArtifactState) {
	switch state {
	case data.Read:
		s.Downloads++
	case data.Expired:
		s.Expired++
	case data.Unreadable:
		s.Unreadable++
	case data.Listed:
	}
}
