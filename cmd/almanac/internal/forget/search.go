package forget

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/site"
)

// recordFile is a site's record.
const recordFile = "report.json"

// search looks for the phrases of forgotten rows in the store's nights and pins.
type search struct {
	ws     *workspace.Workspace
	store  *data.Writer
	repo   string
	finder finder
	// note gains the checksum of each that is clear.
	note site.Forgetting
}

func (s *search) clear(content []byte) {
	s.note.Cleared = append(s.note.Cleared, site.Checksum(content))
}

// inNights takes the text that it finds out of each night. One that cannot be read is left to Settle.
func (s *search) inNights() error {
	label, err := site.NewLabel(s.store.Store, s.repo)
	if err != nil {
		return err
	}
	nights, _ := report.ReadNights(s.store.Store, s.repo)
	changed := 0
	for _, stored := range nights {
		if stored.At < s.note.From {
			continue
		}
		night := stored.Without(s.finder.findsIn)
		if isSameText(night, stored.Night) {
			s.clear(stored.Snapshot.Content)
			continue
		}
		night.Forgettings = collect.Distinct(append(slices.Clone(label.Forgettings), s.note.ID))
		if err := replaceNight(s.store, stored, night); err != nil {
			return err
		}
		changed++
	}
	if changed > 0 {
		s.ws.Printf("Removed its alerts and pages from %s.", words.Count(changed, "past night"))
	}
	return nil
}

// isSameText compares a night with one that is made from it by leaving text out.
func isSameText(a, b analyze.Night) bool {
	return len(a.Alerts) == len(b.Alerts) &&
		len(a.New) == len(b.New) &&
		len(a.Pages) == len(b.Pages) &&
		len(a.Headline.Unknowns) == len(b.Headline.Unknowns)
}

func replaceNight(store *data.Writer, stored report.StoredNight, night analyze.Night) error {
	content, err := report.EncodeNight(night)
	if err != nil {
		return err
	}
	return store.ReplaceOpaque(stored.Snapshot.Name, content)
}

// inPins withdraws each pin that has such text, since a pin never changes. One that cannot be read is left to Settle.
func (s *search) inPins() error {
	for _, pin := range readablePins(s.store.Store, s.repo) {
		if endOf(pin) < s.note.From {
			continue
		}
		quotes := false
		err := eachTextOfSite(pin.Files, func(text string) { quotes = quotes || s.finder.findsIn(text) })
		if err == nil && !quotes {
			s.clear(pin.Packed)
			continue
		}
		if err := site.Withdraw(s.store, s.repo, pin.Name); err != nil {
			return err
		}
		s.ws.Printf("Withdrew the pin %s, which quoted it. Pin its window again under another name.", pin.Name)
	}
	return nil
}

func readablePins(store *data.Store, repo string) []*site.Pinned {
	var pins []*site.Pinned
	for _, name := range site.PinNames(store, repo) {
		if pin, err := site.ReadPin(store, repo, name); err == nil {
			pins = append(pins, pin)
		}
	}
	return pins
}

// endOf is the creation time of the newest run that a pin can show.
func endOf(pin *site.Pinned) utc.Time {
	var record struct {
		Window     utc.Span `json:"window"`
		Comparison struct {
			Baseline utc.Span `json:"baseline"`
		} `json:"comparison"`
	}
	err := json.Unmarshal(
		pin.Files[recordFile], &record, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil || record.Window.Until == 0 {
		return utc.Always.Until
	}
	return max(record.Window.Until, record.Comparison.Baseline.Until)
}
