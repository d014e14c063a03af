package analyze

import (
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// Night is the small part of a record that is kept for ever. It is stored data: add fields, but change none.
type Night struct {
	At       utc.Time   `json:"at"`
	Window   utc.Span   `json:"window"`
	Headline Headline   `json:"headline"`
	Alerts   alert.List `json:"alerts"`     // the first few
	New      alert.List `json:"new_alerts"` // all that no earlier night had
	Keys     []string   `json:"alert_keys"` // of all alerts, sorted
	// Pages are the addresses that the site had for the first time, so that it can keep answering at them.
	Pages []string `json:"new_pages"`
	// Constants are those that the night was judged with. They are left out if SameConstants is set,
	// as they are then those of the night before. The nights of older versions have neither.
	Constants     []Constant `json:"constants,omitempty"`
	SameConstants bool       `json:"same_constants,omitzero"`
	// QuotesLogs is set if its text may come from jobs' logs or annotations.
	QuotesLogs bool `json:"quotes_logs,omitzero"`
	// Forgettings has the ids of the removals from the store of which it is known to show nothing.
	Forgettings []string `json:"forgettings,omitempty"`
}

// Constant is the value of one key of the configuration, in words.
type Constant struct {
	Key string `json:"key"`
	// Values has one item, or one for each entry of a map or of a list of tables.
	Values []string `json:"values"`
}

// ListConstants lists the constants that the record was judged with.
func (r *Record) ListConstants() []Constant {
	return collect.Map(r.Constants.List(), func(c config.Constant) Constant {
		return Constant{Key: c.Key, Values: c.Values}
	})
}

// ConstantMeanings says what each constant decides, by its key.
func ConstantMeanings() map[string]string {
	meanings := map[string]string{}
	for _, c := range config.Default().List() {
		meanings[c.Key] = c.Meaning
	}
	return meanings
}

const nightAlerts = 40

// Night sums up the record, given the nights before it, oldest first.
func (r *Record) Night(earlier []Night) Night {
	news := newsAfter(earlier)
	night := Night{
		At:         r.Generated,
		Window:     r.Window,
		Headline:   r.Headline,
		Alerts:     collect.First(r.Alerts, nightAlerts),
		New:        collect.Filter(r.Alerts, news.isNew),
		Keys:       collect.Distinct(collect.Map(r.Alerts, alert.Alert.Key)),
		Constants:  r.ListConstants(),
		QuotesLogs: r.LogText == history.LogTextQuoted,
	}
	same := func(a, b Constant) bool { return a.Key == b.Key && slices.Equal(a.Values, b.Values) }
	if slices.EqualFunc(night.Constants, lastConstants(earlier), same) {
		night.Constants = nil
		night.SameConstants = true
	}
	return night
}

// lastConstants gives the constants of the last of some nights, oldest first. It is nil if they were not kept.
func lastConstants(nights []Night) []Constant {
	for i := len(nights) - 1; i >= 0; i-- {
		if !nights[i].SameConstants {
			return nights[i].Constants
		}
	}
	return nil
}

// Without is the night less each alert, address and sentence that has unwanted text. Its figures stay.
func (n Night) Without(unwanted func(text string) bool) Night {
	wanted := func(text string) bool { return !unwanted(text) }
	wantedAlert := func(a alert.Alert) bool {
		return !slices.ContainsFunc([]string{a.Subject, a.Detail, a.Message, a.Group}, unwanted)
	}
	n.Alerts = collect.Filter(n.Alerts, wantedAlert)
	n.New = collect.Filter(n.New, wantedAlert)
	n.Pages = collect.Filter(n.Pages, wanted)
	n.Headline.Unknowns = collect.Filter(n.Headline.Unknowns, wanted)
	return n
}

// OnlyFigures is the night with no text from CI.
func (n Night) OnlyFigures() Night {
	n.QuotesLogs = false
	return n.Without(func(string) bool { return true })
}

// news knows which problems earlier nights have announced.
type news struct {
	last Night
	// announced has, for each alert's key, its newest announcement.
	announced map[string]announcement
}

type announcement struct {
	id string
	at utc.Time
}

func newsAfter(nights []Night) news {
	n := news{announced: map[string]announcement{}}
	for _, night := range nights {
		n.last = night
		for _, a := range night.New {
			n.announced[a.Key()] = announcement{id: a.ID, at: night.At}
		}
	}
	return n
}

// isNew reports whether an alert is about a problem that no night has announced.
func (n news) isNew(a alert.Alert) bool {
	before := n.announced[a.Key()]
	if _, stoodLastNight := slices.BinarySearch(n.last.Keys, a.Key()); stoodLastNight {
		return !a.Continues(before.id, n.last.At)
	}
	// A night whose harvest fell short may have lacked an alert, although its problem lasted.
	return a.ID != before.id || a.Since > before.at
}
