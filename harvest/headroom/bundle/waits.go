package bundle

import (
	"io"

	"github.com/valyala/fastjson"

	"almanac/data"
)

// readWaits reads how long the tests waited for capacity, one wait a line.
func (r *Reader) readWaits(source io.Reader) error {
	err := r.eachObject(source, r.addWait)
	b := &r.Bundle
	switch {
	case len(r.Waits) > 0:
		b.Waits = data.FileRead
	case b.MalformedWaits > 0:
		b.Waits = data.Unparseable
	default:
		b.Waits = data.FileEmpty
	}
	return err
}

func (r *Reader) addWait(line *fastjson.Value) {
	if line == nil {
		r.Bundle.MalformedWaits++
		return
	}
	r.Waits = append(r.Waits, data.Wait{
		ArtifactID: r.Bundle.ArtifactID,
		Test:       r.parser.name(line.GetStringBytes("test_id")),
		Mode:       r.parser.name(line.GetStringBytes("mode")),
		Binding:    r.parser.name(line.GetStringBytes("binding_dimension")),
		Seconds:    number(line.Get("seconds_waited")),
	})
}
