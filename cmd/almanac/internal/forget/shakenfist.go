package forget

import "almanac/data"

// eachTextOfClusters is eachTextOfRows for Shaken Fist's tables.
func eachTextOfClusters(rows *data.Rows, visit func(o owner, texts ...string)) {
	for _, i := range rows.Imported {
		o := owner{run: i.RunID, artifact: i.ArtifactID}
		visit(o, i.ArtifactName, i.Job, i.Topology, i.AbsentReason, i.Summary)
	}
	for _, b := range rows.Bundles {
		visit(owner{artifact: b.ArtifactID}, b.Label, b.SeriesError, b.CensusError)
	}
	for _, s := range rows.Samples {
		visit(owner{artifact: s.ArtifactID}, s.Error)
	}
	for _, n := range rows.SampleNodes {
		visit(owner{artifact: n.ArtifactID}, n.Node)
	}
	for _, e := range rows.Events {
		visit(owner{artifact: e.ArtifactID}, e.Subject)
	}
	for _, d := range rows.Drops {
		visit(owner{artifact: d.ArtifactID}, d.Node, d.Reason)
	}
	for _, d := range rows.Dimensions {
		visit(owner{artifact: d.ArtifactID}, d.Name)
	}
	for _, w := range rows.Waits {
		visit(owner{artifact: w.ArtifactID}, w.Test, w.Mode, w.Binding)
	}
}
