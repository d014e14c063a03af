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

// readCensus reads the scheduler's log, which is the reply to a Loki query.
func (r *Reader) readCensus(source io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(source, maxCensus+1))
	if err != nil {
		return err
	}
	if len(text) > maxCensus {
		return fmt.Errorf("%w: the census is larger than %d MiB", testreport.ErrLimit, maxCensus>>20)
	}
	if err := testreport.CheckValues(text); err != nil {
		return err
	}
	b := &r.Bundle
	var outer parser // the reply must outlive the records in it, which r.parser reads
	reply := outer.parse(text)
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		b.Census = data.FileEmpty
		b.CensusError = "the file is empty"
	case reply == nil:
		b.Census = data.Unparseable
		b.CensusError = "the file is not JSON, or is cut off"
	case !is(reply.Get("data", "result"), fastjson.TypeArray):
		b.Census = data.UnexpectedShape
		b.CensusError = "the file is not a Loki reply with a list at data.result"
	default:
		b.Census = data.FileRead
		return r.addStreams(reply.GetArray("data", "result"))
	}
	return nil
}

func (r *Reader) addStreams(streams []*fastjson.Value) error {
	for _, stream := range streams {
		for _, entry := range stream.GetArray("values") {
			r.Events = append(r.Events, r.eventOf(entry.GetArray()))
			if r.isFull() {
				return errTooManyRows
			}
		}
	}
	return nil
}

// eventOf reads one entry of the log: its time in nanoseconds, and its record as a string of JSON.
// It adds the event's drops and dimensions.
func (r *Reader) eventOf(entry []*fastjson.Value) data.Event {
	const nanosecondsPerMS = 1e6
	e := data.Event{ArtifactID: r.Bundle.ArtifactID, Index: int32(len(r.Events)), Kind: data.EventUnparseable}
	if len(entry) < 2 {
		return e
	}
	record := r.parser.object(entry[1].GetStringBytes())
	if record == nil {
		return e
	}
	nanoseconds, _ := strconv.ParseInt(string(entry[0].GetStringBytes()), 10, 64) // 0 is unknown
	e.At = utc.Time(nanoseconds / nanosecondsPerMS)
	r.classify(&e, record.GetStringBytes("message"), record.Get("extra"))
	return e
}

// guardKeys are the members of a record that hold what an event of the capacity guard is about.
type guardKeys struct{ subject, dimensions string }

var (
	placementKeys = guardKeys{subject: "failing_stage", dimensions: "dimensions"}
	claimKeys     = guardKeys{subject: "namespace", dimensions: "claim_dimensions"}
)

func (r *Reader) classify(e *data.Event, message []byte, extra *fastjson.Value) {
	if stage, found := bytes.CutPrefix(message, []byte("schedule at stage ")); found {
		e.Kind = data.EventStage
		r.readStage(e, stage, extra)
		return
	}
	if stage, found := abortedStage(message); found {
		e.Kind = data.EventAbort
		r.readStage(e, stage, extra)
		return
	}
	switch string(message) {
	case "instance placement denied":
		e.Kind = data.EventDenial
		r.readGuard(e, extra, placementKeys)
	case "placement admitted over namespace capacity claim":
		e.Kind = data.EventClaim
		r.readGuard(e, extra, claimKeys)
	case "placement recorded despite exceeding capacity guard":
		e.Kind = data.EventForcedWrite
		r.readGuard(e, extra, placementKeys)
	default:
		e.Kind = data.EventOther
	}
}

func abortedStage(message []byte) (stage []byte, found bool) {
	rest, found := bytes.CutPrefix(message, []byte("schedule has no candidates at stage "))
	if !found {
		return nil, false
	}
	return bytes.CutSuffix(rest, []byte(", aborting"))
}

// readStage reads an event of one stage of scheduling, and adds the nodes that the stage dropped.
func (r *Reader) readStage(e *data.Event, stage []byte, extra *fastjson.Value) {
	e.Subject = r.parser.name(bytes.TrimSpace(stage))
	eachMember(extra.Get("dropped"), func(node []byte, why *fastjson.Value) {
		r.Drops = append(r.Drops, data.Drop{
			ArtifactID: e.ArtifactID,
			Event:      e.Index,
			Node:       r.parser.name(node),
			Reason:     r.parser.name(why.GetStringBytes("reason")),
			HasReason:  is(why.Get("reason"), fastjson.TypeString),
		})
	})
}

// readGuard reads an event of the capacity guard, and adds the dimensions that it weighed.
func (r *Reader) readGuard(e *data.Event, extra *fastjson.Value, keys guardKeys) {
	e.Subject = r.parser.name(extra.GetStringBytes(keys.subject))
	e.Unenforced = is(extra.Get("enforce"), fastjson.TypeFalse)
	e.Malformed = !is(extra.Get(keys.dimensions), fastjson.TypeArray)
	for _, d := range extra.GetArray(keys.dimensions) {
		if !is(d, fastjson.TypeObject) {
			continue
		}
		r.Dimensions = append(r.Dimensions, data.Dimension{
			ArtifactID:     e.ArtifactID,
			Event:          e.Index,
			Name:           r.parser.name(d.GetStringBytes("dimension")),
			Exceeded:       is(d.Get("exceeded"), fastjson.TypeTrue),
			Limit:          number(d.Get("limit")),
			Used:           number(d.Get("used")),
			Requested:      number(d.Get("requested")),
			Shortfall:      number(d.Get("shortfall")),
			Load:           number(d.Get("cpu_load_1")),
			ExpectedDemand: number(d.Get("expected_demand")),
		})
	}
}
