package workflows

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// fit is how well a listed name fits a job. Between noFit and exactFit, it grows with the length of the job's own text.
type fit int

const (
	noFit    fit = 0
	exactFit fit = math.MaxInt
)

const (
	// calledSeparator stands between the name of a job and that of a job in the workflow that it calls.
	calledSeparator = " / "
	// GitHub cuts a long name short, and ends it with cutMark. No name under shortestCut bytes has been cut.
	cutMark     = "..."
	shortestCut = 90
)

var (
	expression  = regexp.MustCompile(`(?s)\$\{\{.*?\}\}`)
	matrixValue = regexp.MustCompile(`^\$\{\{\s*matrix\.([\w-]+)\s*\}\}$`)
)

// displayNames is the names under which GitHub may list a job, the legs of its matrix and the jobs that it calls.
type displayNames struct {
	// exact matches the job's name with values that its matrix has, or with its expressions as they are written,
	// which is how a skipped job is listed.
	exact *regexp.Regexp
	// loose matches it with any text for an expression, and with whatever GitHub adds to it.
	loose *regexp.Regexp
	// lead is the text before its first expression, and fixed the length of all text outside expressions.
	lead  string
	fixed int
}

func namesOf(key string, job *writtenJob) displayNames {
	name := cmp.Or(strings.TrimSpace(job.Name), key)
	texts := expression.Split(name, -1)
	values := matrixValues(&job.Strategy)

	exact := quoteText(texts[0])
	loose := exact
	for i, written := range expression.FindAllString(name, -1) {
		text := quoteText(texts[i+1])
		exact += anyValueOf(written, values) + text
		loose += ".*" + text
	}
	if !job.Strategy.IsZero() {
		loose += `(?: \(.*)?`
	}
	if job.Uses != "" {
		loose += "(?:" + calledSeparator + ".*)?"
	}
	return displayNames{
		exact: regexp.MustCompile("^" + exact + "$"),
		loose: regexp.MustCompile("(?s)^" + loose + "$"),
		lead:  texts[0],
		fixed: len(strings.Join(texts, "")),
	}
}

var spaces = regexp.MustCompile(`\s+`)

// quoteText lets spaces be missing, as GitHub trims a name whose first or last expression is empty.
func quoteText(text string) string {
	return spaces.ReplaceAllString(regexp.QuoteMeta(strings.ToValidUTF8(text, "")), `\s*`)
}

// anyValueOf is a regular expression for what an expression is known to become.
func anyValueOf(written string, values map[string][]string) string {
	forms := []string{quoteText(written)}
	if match := matrixValue.FindStringSubmatch(written); match != nil {
		for _, value := range values[match[1]] {
			forms = append(forms, quoteText(value))
		}
	}
	return "(?:" + strings.Join(forms, "|") + ")"
}

// matrixValues lists the values that a strategy spells out for each key of its matrix. One that is computed has none.
func matrixValues(strategy *yaml.Node) map[string][]string {
	var written struct {
		Matrix map[string]yaml.Node `yaml:"matrix"`
	}
	if strategy.IsZero() || strategy.Decode(&written) != nil {
		return nil
	}
	values := map[string][]string{}
	for key, list := range written.Matrix {
		for _, item := range list.Content {
			if key == "include" {
				addIncluded(values, item)
			} else if item.Kind == yaml.ScalarNode {
				values[key] = append(values[key], item.Value)
			}
		}
	}
	return values
}

func addIncluded(values map[string][]string, leg *yaml.Node) {
	var written map[string]yaml.Node
	if leg.Decode(&written) != nil {
		return
	}
	for key, value := range written {
		if value.Kind == yaml.ScalarNode {
			values[key] = append(values[key], value.Value)
		}
	}
}

func (n displayNames) fit(listed string) fit {
	switch {
	case n.exact.MatchString(listed):
		return exactFit
	case n.loose.MatchString(listed):
		return fit(1 + n.fixed)
	case n.wasCutTo(listed):
		return fit(1 + min(len(n.lead), len(listed)))
	}
	return noFit
}

// wasCutTo reports whether listed is a name that GitHub cut short, and starts as the job's does.
func (n displayNames) wasCutTo(listed string) bool {
	start, wasCut := strings.CutSuffix(listed, cutMark)
	if !wasCut || len(start) < shortestCut {
		return false
	}
	return strings.HasPrefix(start, n.lead) || strings.HasPrefix(n.lead, start)
}
