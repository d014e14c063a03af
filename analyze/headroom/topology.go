package headroom

import (
	"cmp"
	"maps"
	"slices"
)

// cluster is one job on one topology. The topology is empty if it is not known.
type cluster struct {
	job      string
	topology string
}

func (j *JobRun) cluster() cluster {
	return cluster{job: j.Job, topology: orZero(j.Topology)}
}

func sortedClusters(groups map[cluster][]*JobRun) []cluster {
	return slices.SortedFunc(maps.Keys(groups), func(a, b cluster) int {
		return cmp.Or(cmp.Compare(a.job, b.job), cmp.Compare(a.topology, b.topology))
	})
}

// topologies says of each cluster that has been seen whether its job still runs on it.
type topologies map[cluster]bool

// findTopologies takes a job to run on the topology of its newest job-run, or on all those of one run.
// A bundle with neither a summary nor a label does not show what it ran on.
func findTopologies(jobRuns []*JobRun) topologies {
	inUse := topologies{}
	newestRun := map[string]int64{}
	for _, j := range slices.Backward(jobRuns) {
		if !j.summarised() && !j.labelled {
			continue
		}
		if _, found := newestRun[j.Job]; !found {
			newestRun[j.Job] = j.RunID
		}
		if _, found := inUse[j.cluster()]; !found {
			inUse[j.cluster()] = j.RunID == newestRun[j.Job]
		}
	}
	return inUse
}

// retired reports whether the job ran on this topology, and has moved to another.
func (t topologies) retired(c cluster) bool {
	inUse, seen := t[c]
	return seen && !inUse
}
