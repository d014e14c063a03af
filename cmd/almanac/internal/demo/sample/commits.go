package sample

import "time"

// code is all that a commit's CI depends on.
type code struct {
	shards      int
	goTestTime  time.Duration
	tierDoubled bool
	// hasCoupons is set while there is a flaky test of coupons.
	hasCoupons bool

	// These make one test flaky.
	stockDeadlocks      bool
	searchRacesItsIndex bool
	losesSessions       bool
	// These make one test fail.
	roundsTaxDown bool
	refundsTwice  bool
	leaksLocks    bool
}

var firstCode = code{shards: 2, goTestTime: 150 * time.Second, hasCoupons: true, stockDeadlocks: true}

// change is what a pull request or a direct push does.
type change struct {
	title string
	// docsOnly is set if its runs skip the slow jobs.
	docsOnly bool
	// edit is nil if it leaves the behaviour of CI as it was.
	edit func(*code)
}

var ordinaryChanges = []change{
	{title: "Cache the price list"},
	{title: "Retry the mail relay"},
	{title: "Sort search results by stock"},
	{title: "Tidy the cart's tests"},
	{title: "Page the order history"},
	{title: "Accept postcodes with spaces"},
	{title: "Log slow checkouts"},
	{title: "Translate the invoice footer"},
	{title: "Upgrade the image library"},
	{title: "Warn of low stock"},
	{title: "Explain refunds in the guide", docsOnly: true},
	{title: "Add screenshots to the guide", docsOnly: true},
}

// withMistake is a first draft of a change, which breaks a test.
func (c change) withMistake() change {
	draft := c
	draft.edit = func(edited *code) {
		c.applyTo(edited)
		edited.refundsTwice = true
	}
	return draft
}

func (c change) applyTo(edited *code) {
	if c.edit != nil {
		c.edit(edited)
	}
}

type commit struct {
	sha      string
	title    string
	docsOnly bool
	code     code
}

// commitOnMain makes a commit whose parent is the head of the default branch. It does not move that head.
func (s *story) commitOnMain(c change) commit {
	made := commit{sha: s.newSHA(), title: c.title, docsOnly: c.docsOnly, code: s.main.code}
	c.applyTo(&made.code)
	return made
}
