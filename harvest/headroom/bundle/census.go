package bundle

import (
	"bytes"
	"fmt"
	"io"
	"strconv"

	"github.com/valyala/fastjson"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/utc"
)

func (r *Reader) readCensus(source io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(source, testreport.MaxToken+1))
	if err != nil {
		return err
	}
	if len(text) > testreport.MaxToken {
		return fmt.Errorf("%w: the census is larger than %d MiB", testreport.ErrLimit, testreport.MaxToken>>20)
	}
	b := &r.Bundle
	var outer parser
	reply := outer.parse(text)
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		b.Census, b.CensusError = data.FileEmpty, "the file is empty"
	case reply == nil:
		b.Census, b.CensusError = data.Unparseable, "the file is not JSON, or is cut off"
	case !is(reply.Get("data", "result"), fastjson.TypeArray):
		b.Census, b.CensusError = data.UnexpectedShape, "the file is not a Loki reply with a list at data.result"
	default:
		b.Census = data.FileRead
		for _, stream := range reply.GetArray("data", "result") {
			for _, value := range stream.GetArray("values") {
				if r.addEvent(value.GetArray()); len(r.Events)+len(r.Drops)+len(r.Dimensions) > maxRows {
					return errTooManyRows
				}
			}
		}
	}
	return nil
}

func (r *Reader) addEvent(value []*fastjson.Value) {
	e := data.Event{ArtifactID: r.Bundle.ArtifactID, Index: int32(len(r.Events)), Kind: data.EventUnparseable}
	if len(value) >= 2 {
		if record := r.parser.object(value[1].GetStringBytes()); record != nil {
			nanoseconds, _ := strconv.ParseInt(string(value[0].GetStringBytes()), 10, 64) // 0 is unknown
			e.At = utc.Time(nanoseconds / 1e6)
			r.classify(&e, record.GetStringBytes("message"), record.Get("extra"))
		}
	}
	r.Events = append(r.Events, e)
}

func (r *Reader) classify(e *data.Event, message []byte, extra *fastjson.Value) {
	if stage, found := bytes.CutPrefix(message, []byte("schedule at stage ")); found {
		r.stageEvent(e, data.EventStage, stage, extra)
		return
	}
	if rest, found := bytes.CutPrefix(message, []byte("schedule has no candidates at stage ")); found {
		if stage, found := bytes.CutSuffix(rest, []byte(", aborting")); found {
			r.stageEvent(e, data.EventAbort, stage, extra)
			return
		}
	}
	switch string(message) {
	case "instance placement denied":
		r.guardEvent(e, data.EventDenial, extra, "failing_stage", "dimensions")
	case "placement admitted over namespace capacity claim":
		r.guardEvent(e, data.EventClaim, extra, "namespace", "claim_dimensions")
	case "placement recorded despite exceeding capacity guard":
		r.guardEvent(e, data.EventForcedWrite, extra, "failing_stage", "dimensions")
	default:
		e.Kind = data.EventOther
	}
}

func (r *Reader) stageEvent(e *data.Event, kind string, stage []byte, extra *fastjson.Value) {
	e.Kind, e.Subject = kind, r.parser.name(bytes.TrimSpace(stage))
	eachMember(extra.Get("dropped"), func(node []byte, why *fastjson.Value) {
		r.Drops = append(r.Drops, data.Drop{ArtifactID: e.ArtifactID, Event: e.Index, Node: r.parser.name(node),
			Reason: r.parser.name(why.GetStringBytes("reason")), HasReason: is(why.Get("reason"), fastjson.TypeString)})
	})
}

func (r *Reader) guardEvent(e *data.Event, kind string, extra *fastjson.Value, subjectKey, listKey string) {
	e.Kind, e.Subject = kind, r.parser.name(extra.GetStringBytes(subjectKey))
	e.Unenforced = is(extra.Get("enforce"), fastjson.TypeFalse)
	e.Malformed = !is(extra.Get(listKey), fastjson.TypeArray)
	for _, d := range extra.GetArray(listKey) {
		if is(d, fastjson.TypeObject) {
			r.Dimensions = append(r.Dimensions, data.Dimension{
				ArtifactID: e.ArtifactID, Event: e.Index, Name: r.parser.name(d.GetStringBytes("dimension")),
				Exceeded: is(d.Get("exceeded"), fastjson.TypeTrue), Limit: number(d.Get("limit")), Used: number(d.Get("used")),
				Requested: number(d.Get("requested")), Shortfall: number(d.Get("shortfall")),
				Load: number(d.Get("cpu_load_1")), ExpectedDemand: number(d.Get("expected_demand")),
			})
		}
	}
}
