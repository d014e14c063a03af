package chart

import (
	"encoding/json"
	"encoding/xml"
	"math"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"testing/quick"

	"almanac/render/doc"
	"almanac/render/internal/golden"
)

const firstDay = 20_700 * day

// daily has a value on each day from firstDay.
func daily(name string, tone doc.Tone, values ...float64) doc.Series {
	series := doc.Series{Name: name, Tone: tone}
	for i, value := range values {
		series.Add(firstDay+float64(i)*day, value)
	}
	return series
}

var examples = map[string]*doc.Chart{
	"bars": {
		Kind:   doc.Bars,
		Unit:   doc.UnitPercent,
		Series: []doc.Series{daily("retried", doc.Warn, 0.02, 0, 0.01), daily("failed", doc.Bad, 0.01, 0.03, 0)},
	},
	"lines": {
		Kind:    doc.Lines,
		Unit:    doc.UnitCount,
		Elapsed: true,
		Series: []doc.Series{
			{Name: "with a gap", X: []float64{0, 1, 2}, Y: []*float64{new(1.0), nil, new(3.0)}},
			{Name: "one sample", X: []float64{1}, Y: []*float64{new(2.0)}},
		},
	},
	"points": {
		Kind:   doc.Points,
		Unit:   doc.UnitLevel,
		Band:   &doc.Band{Lower: 0.35, Upper: 0.7},
		Series: []doc.Series{daily("small", doc.NoTone, 0.4, 0.8), daily("large", doc.NoTone, 0.2)},
	},
}

func TestEachKindOfChart(t *testing.T) {
	for name, c := range examples {
		t.Run(name, func(t *testing.T) {
			image := string(SVG(c, name))
			golden.Compare(t, name+".svg", strings.ReplaceAll(image, "><", ">\n<"))
			spec, err := JSON(c)
			if err != nil {
				t.Fatal(err)
			}
			golden.Compare(t, name+".json", string(spec)+"\n")
		})
	}
}

func TestScales(t *testing.T) {
	tests := []struct {
		name     string
		chart    doc.Chart
		wantTop  float64
		wantStep float64
	}{
		{
			name:     "bars are stacked",
			chart:    doc.Chart{Kind: doc.Bars, Series: []doc.Series{daily("a", "", 30), daily("b", "", 45)}},
			wantTop:  80,
			wantStep: 20,
		},
		{
			name:     "an outage is cut off",
			chart:    doc.Chart{Kind: doc.Bars, Series: []doc.Series{daily("a", "", 2, 0, 3, 90, 1)}},
			wantTop:  4,
			wantStep: 1,
		},
		{
			name:     "many high days are no outage",
			chart:    doc.Chart{Kind: doc.Bars, Series: []doc.Series{daily("a", "", 2, 80, 3, 90, 85)}},
			wantTop:  100,
			wantStep: 20,
		},
		{
			name:     "a bar that is little higher than the next is whole",
			chart:    doc.Chart{Kind: doc.Bars, Series: []doc.Series{daily("a", "", 1, 1, 1, 6, 9)}},
			wantTop:  10,
			wantStep: 2,
		},
		{
			name:     "lines are not stacked",
			chart:    doc.Chart{Kind: doc.Lines, Series: []doc.Series{daily("a", "", 30), daily("b", "", 45)}},
			wantTop:  50,
			wantStep: 10,
		},
		{
			name:     "counts have no fractions",
			chart:    doc.Chart{Unit: doc.UnitCount, Series: []doc.Series{daily("a", "", 0)}},
			wantTop:  1,
			wantStep: 1,
		},
		{
			name:     "the band is in sight",
			chart:    doc.Chart{Band: &doc.Band{Upper: 7}, Series: []doc.Series{daily("a", "", 1)}},
			wantTop:  8,
			wantStep: 2,
		},
	}
	for _, test := range tests {
		got := scaleOf(&test.chart)
		if got.yMax != test.wantTop || got.yStep != test.wantStep {
			t.Errorf("%s: up to %g by %g, want %g by %g", test.name, got.yMax, got.yStep, test.wantTop, test.wantStep)
		}
	}
}

func TestAnyValueIsInsideThePlotWithFewGridLines(t *testing.T) {
	property := func(digits uint16, magnitude uint8) bool {
		value := float64(digits) * math.Pow10(int(magnitude%14)-9)
		s := scaleOf(&doc.Chart{Kind: doc.Lines, Series: []doc.Series{daily("a", "", value)}})
		return s.yMax >= value*(1-1e-9) && math.Round(s.yMax/s.yStep) <= 5 && s.xMin < firstDay && firstDay < s.xMax
	}
	if err := quick.Check(property, &quick.Config{MaxCount: 2000, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func TestABarThatIsCutOffShowsItsHeight(t *testing.T) {
	c := &doc.Chart{Kind: doc.Bars, Unit: doc.UnitPercent, Series: []doc.Series{daily("a", "", 0.02, 0.9, 0.01)}}
	if texts := parseImage(t, SVG(c, "")).Texts; !slices.Contains(texts, "↑90%") {
		t.Errorf("the labels are %q", texts)
	}
}

func TestAxesHaveWholeNumbersAndUnits(t *testing.T) {
	for unit, want := range map[doc.Unit]string{doc.UnitCount: "15,000", doc.UnitMinutes: "15,000 min"} {
		c := &doc.Chart{Kind: doc.Bars, Unit: unit, Series: []doc.Series{daily("a", "", 14_000)}}
		if texts := parseImage(t, SVG(c, "")).Texts; !slices.Contains(texts, want) {
			t.Errorf("the labels %q lack %q", texts, want)
		}
	}
}

func TestABandFollowsItsSeries(t *testing.T) {
	capacity := doc.Series{X: []float64{0, 1, 2, 3, 4}, Y: []*float64{nil, new(10.0), new(10.0), new(20.0), new(20.0)}}
	want := []bandStep{{From: 1, To: 3, Lower: 2.5, Upper: 5}, {From: 3, To: 4, Lower: 5, Upper: 10}}
	if got := bandSteps(&doc.Band{Lower: 0.25, Upper: 0.5, Of: &capacity}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestValuesLeadSomewhereInAnImage(t *testing.T) {
	var series doc.Series
	series.AddLinked(firstDay, 1, "a.html?b&c")
	series.AddLinked(firstDay+day, 1, "")
	for _, kind := range []doc.ChartKind{doc.Bars, doc.Points} {
		image := string(SVG(&doc.Chart{Kind: kind, Series: []doc.Series{series}}, ""))
		if strings.Count(image, "<a ") != 1 || !strings.Contains(image, `href="a.html?b&amp;c"`) {
			t.Errorf("%s: want one link in %s", kind, image)
		}
	}
}

const awkwardName = `</script><b a="1">&__f__x__f__`

// image is the text of an SVG, as a parser finds it.
type image struct {
	Title string   `xml:"title"`
	Texts []string `xml:"text"`
}

func parseImage(t *testing.T, svg []byte) image {
	t.Helper()
	var parsed image
	if err := xml.Unmarshal(svg, &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestNamesStayTextInAnImage(t *testing.T) {
	c := &doc.Chart{Kind: doc.Lines, Series: []doc.Series{daily(awkwardName, "", 1)}}
	got := parseImage(t, SVG(c, awkwardName))
	if got.Title != awkwardName || got.Texts[0] != awkwardName {
		t.Errorf("the title is %q and the legend %q, want %q in both", got.Title, got.Texts[0], awkwardName)
	}
}

func TestNamesCannotEndTheScriptElement(t *testing.T) {
	text, err := JSON(&doc.Chart{Kind: doc.Bars, Series: []doc.Series{daily(awkwardName, "", 1)}})
	if err != nil {
		t.Fatal(err)
	}
	if strings.ContainsAny(string(text), "<>") {
		t.Errorf("the spec holds markup: %s", text)
	}
	var spec struct {
		Option struct{ Series []struct{ Name string } }
	}
	if err := json.Unmarshal(text, &spec); err != nil {
		t.Fatal(err)
	}
	if got := spec.Option.Series[0].Name; got != awkwardName {
		t.Errorf("the name became %q", got)
	}
}

func TestALongLegendWraps(t *testing.T) {
	c := &doc.Chart{Kind: doc.Lines}
	for range 3 {
		c.Series = append(c.Series, daily(strings.Repeat("x", 40), "", 1))
	}
	d := drawing{format: wide, chart: c}
	d.legend()
	if want := 32 + legendLineHeight; d.plotTop != want {
		t.Errorf("the plot starts at %g, want %g: under two lines", d.plotTop, want)
	}
}

func TestBadges(t *testing.T) {
	tests := []struct {
		badge    doc.Badge
		wantFill string
	}{
		{badge: doc.Badge{Label: "CI", Value: "healthy", Tone: doc.Good}, wantFill: toneColours[doc.Good]},
		{badge: doc.Badge{Label: "<CI>", Value: awkwardName}, wantFill: toneColours[doc.Muted]},
	}
	for _, test := range tests {
		svg := Badge(test.badge)
		if got, want := parseImage(t, svg).Title, test.badge.Label+": "+test.badge.Value; got != want {
			t.Errorf("the title is %q, want %q", got, want)
		}
		if !strings.Contains(string(svg), `fill="`+test.wantFill+`"`) {
			t.Errorf("%s is not filled with %s", svg, test.wantFill)
		}
	}
}
