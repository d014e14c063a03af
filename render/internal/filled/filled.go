// Package filled makes a synthetic record with something in every field, so that a test reaches every cell of
// every page. Its figures make no sense together.
package filled

import (
	"reflect"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/fixes"
	"almanac/analyze/flakes"
	"almanac/analyze/grid"
	"almanac/analyze/headroom"
	"almanac/analyze/org"
	"almanac/internal/utc"
)

// Time is every time in the record.
const Time = 20_700 * utc.Day

// Record has text in every string, 1 in every number, flag in every boolean, and one item in every list and map.
func Record(text string, flag bool) *analyze.Record {
	record := &analyze.Record{}
	filler{text: text, flag: flag}.fill(reflect.ValueOf(record).Elem())

	// These come from almanac itself, and can have only certain values.
	record.RepoURL = "https://github.example/acme/widgets"
	record.Headline.Health = analyze.Attention
	record.Alerts[0].Place = alert.InTests
	record.Headroom.Jobs[0].Size.Answer = headroom.TooSmall
	record.Flakes.Ranked[0].Kind = flakes.FixTest
	record.Flakes.Tests[0].State = flakes.Flaky
	record.Flakes.Tests[0].Evidence.Grid[0].Outcomes = "y"
	record.FixFirst[0].Kind = fixes.Cause
	record.Detail.Profiles.Workflows[0].Job = ""
	record.Detail.Grid.Commits[0].Cells[0].State = grid.FirstRed
	return record
}

// Org is the same for an organisation.
func Org(text string, flag bool) *org.Record {
	record := &org.Record{}
	filler{text: text, flag: flag}.fill(reflect.ValueOf(record).Elem())

	record.Headline.Health = analyze.Attention
	record.Headline.States = map[org.State]int{org.Attention: 1}
	record.Repos[0].State = org.Attention
	record.Repos[0].Site = "repos/widgets/"
	record.Repos[0].Headline.Health = analyze.Attention
	record.Shared[0].Type = org.SharedHost
	// The first fix is a shared cause, and the second a repository's own.
	record.FixFirst = append(record.FixFirst, record.FixFirst[0])
	record.FixFirst[1].Shared = ""
	return record
}

type filler struct {
	text string
	flag bool
}

func (f filler) fill(value reflect.Value) {
	kind := value.Kind()
	switch {
	case !value.CanSet():
	case value.Type() == reflect.TypeFor[utc.Time]():
		value.SetInt(int64(Time))
	case value.CanInt():
		value.SetInt(1)
	case value.CanFloat():
		value.SetFloat(1)
	case kind == reflect.String:
		value.SetString(f.text)
	case kind == reflect.Bool:
		value.SetBool(f.flag)
	case kind == reflect.Pointer:
		value.Set(f.newValue(value.Type().Elem()).Addr())
	case kind == reflect.Slice:
		value.Set(reflect.Append(value, f.newValue(value.Type().Elem())))
	case kind == reflect.Map:
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(f.newValue(value.Type().Key()), f.newValue(value.Type().Elem()))
	case kind == reflect.Array:
		for i := range value.Len() {
			f.fill(value.Index(i))
		}
	case kind == reflect.Struct:
		for i := range value.NumField() {
			f.fill(value.Field(i))
		}
	}
}

func (f filler) newValue(of reflect.Type) reflect.Value {
	value := reflect.New(of).Elem()
	f.fill(value)
	return value
}
