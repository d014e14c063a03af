package joblog

import (
	"compress/flate"
	"io"
	"slices"
	"sort"
	"strings"

	"almanac/internal/clean"
	"almanac/internal/joblog/tools"
)

// Sizes, in bytes.
const (
	// MaxExcerpt bounds an excerpt. One that is longer than MaxCompressed compresses to no more than that.
	MaxExcerpt    = 32 << 10
	MaxCompressed = 3400
	// contextBudget is the room for lines that no rule needs today.
	contextBudget = 2200
	// Stored lines are shortened: a step's title, a line of context, a line that a rule needs, and a test's name.
	longestTitle   = 160
	longestContext = 240
	longestNeeded  = 500
	longestName    = 1200
)

// Excerpt reads a job's log to its end, in bounded memory, and returns the lines that matter as masked text. They are
// the lines that name failed tests and causes, with their neighbours, other lines that look like errors, and the last
// lines of each step that failed. Of a script it keeps at most two lines, and of inputs and the environment none.
//
// Give it the user's rules, so that it also keeps the first line that each of them matches. A rule that is added later
// sees only what was kept.
//
// The excerpt is never empty. The only errors are the reader's.
func Excerpt(r io.Reader, rules ...Rule) (string, error) {
	whole, err := scan(r, newOwnRules(rules))
	if err != nil {
		return "", err
	}
	c := newChoice(whole, rules)
	if text := c.format(len(c.groups)); fits(text) {
		return text, nil
	}
	tooMany := sort.Search(len(c.groups), func(count int) bool { return !fits(c.format(count)) })
	return c.format(max(tooMany-1, 0)), nil
}

func fits(excerpt string) bool {
	if len(excerpt) <= MaxCompressed {
		return true
	}
	return len(excerpt) <= MaxExcerpt && compressedSize(excerpt) <= MaxCompressed
}

type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}

func compressedSize(text string) int {
	// Nothing here can fail: the level is valid, and so is every write.
	var size byteCounter
	w, _ := flate.NewWriter(&size, flate.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return int(size)
}

// choice ranks the lines of a log. An excerpt is as many of the first groups as fit.
type choice struct {
	log *log
	// groups are kept or left out whole.
	groups [][]chosenLine
	// testsEnd is the number of groups up to the last that names a test.
	testsEnd int
	// overflowed reports whether tests were lost before any choice was made.
	overflowed bool
	chosen     map[*tools.Line]bool
	size       int
	// names holds the lines that name tests, each with the message that it ends in, if any.
	names map[*tools.Line]string
}

type chosenLine struct {
	step *step
	tools.Line
}

func newChoice(whole *log, rules []Rule) *choice {
	c := &choice{log: whole, chosen: map[*tools.Line]bool{}, names: map[*tools.Line]string{}}
	var readings []*reading
	for _, s := range whole.steps {
		r := read(s, "", nil)
		c.noteNames(r)
		readings = append(readings, r)
	}
	if first := failedStep(readings, Job{}); first != nil {
		others := slices.DeleteFunc(readings, func(r *reading) bool { return r == first })
		readings = append([]*reading{first}, others...)
	}
	for _, r := range readings {
		for _, rule := range rules {
			c.add(r, longestNeeded, slices.IndexFunc(r.lines, rule.matches))
		}
	}
	for _, rank := range []func(*reading){c.addVerdict, c.addTests, c.addMessages} {
		for _, r := range readings {
			rank(r)
		}
	}
	limit := c.size + contextBudget
	for _, lines := range []func(*reading) []int{neighbours, lastLines, errorLines, tail} {
		for _, r := range readings {
			c.addContext(r, lines(r), limit)
		}
	}
	return c
}

func (c *choice) noteNames(r *reading) {
	for _, test := range r.tests {
		for _, i := range test.Proof {
			c.names[&r.lines[i]] = ""
		}
	}
	for _, test := range r.tests {
		c.names[&r.lines[test.Title]] = test.Brief
	}
}

// addVerdict adds what the step's kind and headline rest on, and how it ended.
func (c *choice) addVerdict(r *reading) {
	c.add(r, longestNeeded, r.headline, r.lastError())
	c.add(r, longestNeeded, r.grounds...)
	c.add(r, longestContext, len(r.lines)-1)
	if r.test != nil {
		c.add(r, longestNeeded, r.test.Proof...)
		c.add(r, longestNeeded, r.test.Message...)
	}
}

// addTests adds the flaky tests first: if one lost the line that shows its pass, it would be read as failed.
func (c *choice) addTests(r *reading) {
	for _, flaky := range []bool{true, false} {
		for _, test := range r.tests {
			if test.Flaky != flaky {
				continue
			}
			if c.size > MaxExcerpt {
				c.overflowed = true
				return
			}
			c.add(r, longestName, append([]int{test.Title}, test.Proof...)...)
			c.testsEnd = len(c.groups)
		}
	}
	if r.overflowed && len(r.tests) > 0 {
		c.overflowed = true
	}
}

// addMessages gives every test the first line of its message before any gets a second.
func (c *choice) addMessages(r *reading) {
	for depth := 0; ; depth++ {
		added := false
		for _, test := range r.tests {
			if depth < len(test.Message) && c.size <= MaxExcerpt {
				c.add(r, longestContext, test.Message[depth])
				added = true
			}
		}
		if !added {
			return
		}
	}
}

func (c *choice) addContext(r *reading, lines []int, limit int) {
	for _, i := range lines {
		if c.size >= limit {
			return
		}
		c.add(r, longestContext, i)
	}
}

// neighbours lists the lines around the headline, the nearest first.
func neighbours(r *reading) []int {
	if r.headline == nowhere {
		return nil
	}
	var near []int
	for _, offset := range []int{1, 2, -1, 3, -2} {
		i := r.headline + offset
		if i >= 0 && i < len(r.lines) && max(r.distance(i, r.headline), r.distance(r.headline, i)) <= 2*signContext {
			near = append(near, i)
		}
	}
	return near
}

// lastLines lists the last few lines that are not a wrapper's own, the last first.
func lastLines(r *reading) []int {
	const count = 5
	said := slices.DeleteFunc(tail(r), func(i int) bool { return r.matches[i].Role == tools.Noise })
	return said[:min(len(said), count)]
}

// errorLines lists the last and the first few lines that match a sign.
func errorLines(r *reading) []int {
	const count = 6
	var all []int
	for i, m := range r.matches {
		if r.isVerdict(i) || m.Role == tools.Generic || m.Role == tools.Clue {
			all = append(all, i)
		}
	}
	first := slices.Clone(all[:min(len(all), count/2)])
	slices.Reverse(all)
	return append(all[:min(len(all), count)], first...)
}

// tail lists the step's last lines, the last first.
func tail(r *reading) []int {
	var last []int
	for i := len(r.lines) - 1; i >= 0 && r.distanceToEnd(i) < tailLines; i-- {
		last = append(last, i)
	}
	return last
}

// add makes a group of those lines that are in none yet.
func (c *choice) add(r *reading, longest int, lines ...int) {
	var group []chosenLine
	for _, i := range lines {
		if i == nowhere || c.chosen[&r.lines[i]] {
			continue
		}
		c.chosen[&r.lines[i]] = true
		line := r.lines[i]
		if brief, isName := c.names[&r.lines[i]]; isName {
			line.Raw = maskName(line.Raw, brief)
		} else {
			line.Raw = shorten(mask(line.Raw), longest)
		}
		c.size += len(line.Raw) + 1
		group = append(group, chosenLine{step: r.step, Line: line})
	}
	if len(group) > 0 {
		c.groups = append(c.groups, group)
	}
}

// mask hides credentials. A line that is one long token may be the middle of a key, so all of it goes.
func mask(text string) string {
	const shortestKeyLine = 40
	word := text[strings.LastIndexByte(text, ' ')+1:]
	alone := strings.TrimSpace(tools.NewLine(text, 0).Text) == word
	if alone && len(word) >= shortestKeyLine && strings.TrimFunc(word, isTokenCharacter) == "" && isRandom(word) {
		return strings.TrimSuffix(clean.Line(text), word) + "***"
	}
	return clean.Line(text)
}

// isRandom reports whether a word mixes capitals, small letters and digits, as Base64 does and a rule of dashes not.
func isRandom(word string) bool {
	return strings.ContainsAny(word, "0123456789") && strings.ToLower(word) != word && strings.ToUpper(word) != word
}

// maskName masks a test's name as a report's is, so that both give one id, and the message after it as a message.
func maskName(text, brief string) string {
	name, found := strings.CutSuffix(text, brief)
	if !found {
		return shorten(clean.Line(text), longestName)
	}
	return shorten(clean.Name(name), longestName) + shorten(clean.Line(brief), longestContext)
}

// format writes the excerpt of the first groups.
func (c *choice) format(count int) string {
	kept := &log{started: validStamp(c.log.started), cut: c.overflowed || count < c.testsEnd}
	for _, s := range c.log.steps {
		part := &step{title: shorten(clean.Line(s.title), longestTitle), ended: validStamp(s.ended), passed: s.passed}
		part.command = shorten(clean.Line(s.command), longestTitle)
		for _, group := range c.groups[:count] {
			for _, line := range group {
				if line.step == s {
					part.lines = append(part.lines, line.Line)
				}
			}
		}
		slices.SortFunc(part.lines, func(a, b tools.Line) int { return a.Number - b.Number })
		kept.steps = append(kept.steps, part)
	}
	return kept.format()
}

func validStamp(stamp string) string {
	if parseStamp(stamp) == 0 {
		return ""
	}
	return stamp
}
