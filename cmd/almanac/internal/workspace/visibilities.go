package workspace

import (
	"sync"

	"almanac/data"
)

// Visibilities saves asking GitHub about one repository again for each of an organisation's.
type Visibilities struct {
	mutex sync.Mutex
	known map[string]data.Visibility
}

// Of calls ask only the first time that it is given a repository.
func (v *Visibilities) Of(repo string, ask func() data.Visibility) data.Visibility {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if visibility, isKnown := v.known[repo]; isKnown {
		return visibility
	}
	if v.known == nil {
		v.known = map[string]data.Visibility{}
	}
	v.known[repo] = ask()
	return v.known[repo]
}
