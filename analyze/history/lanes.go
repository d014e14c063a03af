package history

import (
	"regexp"
	"strconv"
	"strings"

	"almanac/internal/collect"
	"almanac/internal/config"
)

const separators = "-_. "

var (
	shaOrAttempt = regexp.MustCompile(`[-_. ]?(?:[0-9a-fA-F]{40}|(?i:attempt)[-_ ]?\d+)`)
	numberPart   = regexp.MustCompile(`[-_. ]?\d+`)
)

// StableName is an artifact's name without the run's id, a commit's SHA and a part like attempt-2.
func StableName(r *Run, artifact string) string {
	const shaLength = 40
	// Most names have none of these, and the patterns are slow.
	if len(artifact) >= shaLength || strings.Contains(strings.ToLower(artifact), "attempt") {
		artifact = shaOrAttempt.ReplaceAllString(artifact, "")
	}
	id := strconv.FormatInt(r.ID, 10)
	if !strings.Contains(artifact, id) {
		return artifact
	}
	return numberPart.ReplaceAllStringFunc(artifact, func(part string) string {
		if strings.TrimLeft(part, separators) == id {
			return ""
		}
		return part
	})
}

// upload is the artifacts that have one stable name in one workflow.
type upload struct {
	workflow string
	name     string
}

// numberSlot is one of the numbers in a family of names, such as the second in junit-N-N.
type numberSlot struct {
	workflow string
	family   string
	position int
}

// slotUse is what the history shows of the numbers in one slot.
type slotUse struct {
	differedFromAttempt bool
	followedARerun      bool
}

// holdsAttempt reports whether the number is the attempt's own. Only a re-run can show that, as a 1 may be anything.
func (u *slotUse) holdsAttempt() bool {
	return u != nil && u.followedARerun && !u.differedFromAttempt
}

// nameLanes sets Lane on the artifacts.
func nameLanes(artifacts []*Artifact, strip []config.Regexp) {
	byUpload := map[upload][]*Artifact{}
	for _, a := range artifacts {
		key := upload{workflow: a.Run.Workflow, name: StableName(a.Run, a.Name)}
		byUpload[key] = append(byUpload[key], a)
	}
	uses := map[numberSlot]*slotUse{}
	for key, own := range byUpload {
		key.noteNumbers(own, uses)
	}
	for key, own := range byUpload {
		name := key.withoutAttempt(uses)
		for _, pattern := range strip {
			name = pattern.ReplaceAllString(name, "")
		}
		lane := key.workflow + "/" + name
		for _, a := range own {
			a.Lane = lane
		}
	}
}

func (u upload) slot(position int) numberSlot {
	return numberSlot{workflow: u.workflow, family: numberPart.ReplaceAllString(u.name, "#"), position: position}
}

// noteNumbers compares each number in the name with the attempts that uploaded it. A fork can upload any name.
func (u upload) noteNumbers(artifacts []*Artifact, uses map[numberSlot]*slotUse) {
	for position, part := range numberPart.FindAllString(u.name, -1) {
		number, _ := strconv.Atoi(strings.TrimLeft(part, separators)) // too long a number is no attempt's
		use := collect.Entry(uses, u.slot(position))
		for _, a := range artifacts {
			switch {
			case a.Run.Fork || !a.Run.HasAllAttempts():
			case number != int(a.Attempt.Number):
				use.differedFromAttempt = true
			case number > 1:
				use.followedARerun = true
			}
		}
	}
}

func (u upload) withoutAttempt(uses map[numberSlot]*slotUse) string {
	position := -1
	return numberPart.ReplaceAllStringFunc(u.name, func(part string) string {
		position++
		if uses[u.slot(position)].holdsAttempt() {
			return ""
		}
		return part
	})
}
