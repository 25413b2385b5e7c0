package trust

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/message"
)

// Status is what the user has trusted and approved for one project, at one moment.
type Status struct {
	Trusted bool
	// Always is the folder, at or above the project or its repository, whose changes are all accepted.
	Always string

	root string
	// setApart marks a worktree that the user untrusted, which its repository's private servers must stay out of.
	setApart bool
	stored   *records
	approved map[approval]bool
	// latest holds the text last approved under each name.
	latest map[string]string
}

// Status returns what is trusted and approved for a project. It reads no file.
func (s *Store) Status(project config.Checkout) Status { return s.current.Load().status(project) }

func (l *records) status(project config.Checkout) Status {
	s := Status{root: project.Root, stored: l, approved: map[approval]bool{}, latest: map[string]string{}}
	if project.Root == "" {
		return s
	}
	for _, path := range slices.Compact([]string{project.Root, l.holder(project)}) {
		s.Always = cmp.Or(s.Always, l.always(path))
		s.Trusted = s.Trusted || s.Always != "" || l.Folders[path].Trusted
		for _, a := range l.Folders[path].Approvals {
			s.approved[a.id()], s.latest[a.Name] = true, a.Text
		}
	}
	s.setApart = project.Worktree != "" && l.apart(project)
	return s
}

// always returns the nearest folder at or above path that accepts everything, unless one on the way was set apart.
func (l *records) always(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if l.Folders[path].Always {
			return path
		} else if l.Folders[path].Apart {
			break
		}
	}
	return ""
}

func (l *records) apart(project config.Checkout) bool {
	return l.Folders[project.Root].Apart || l.Folders[project.Worktree].Apart
}

// holder returns the folder that keeps a project's approvals: its twin in the main checkout if that is trusted, else its own.
func (l *records) holder(project config.Checkout) string {
	if !l.apart(project) && (l.Folders[project.Main].Trusted || l.always(project.Main) != "") {
		return project.Main
	}
	return project.Root
}

// Approves reports whether an entry may take effect in the project.
func (s Status) Approves(entry *config.Entry) bool {
	switch {
	case entry.Source == config.SourcePrivate:
		return s.Trusted || !s.setApart
	case entry.Source != config.SourceProject:
		return true
	case entry.Stub:
		return s.Trusted
	}
	return s.Always != "" || len(s.approved) > 0 && s.approved[identify(entry)]
}

// Review shows what trusting the project would approve. Its digest is the same exactly while that is.
func (s Status) Review(entries []*config.Entry) api.TrustReview {
	review := api.TrustReview{Project: s.root, Trusted: s.Trusted, Always: s.Always, Entries: []api.TrustEntry{}}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q", s.stored.TagKey, s.root)
	for _, entry := range entries {
		fmt.Fprintf(sum, "%q", identify(entry))
		review.Entries = append(review.Entries, s.show(entry))
	}
	review.Digest = fmt.Sprintf("%x", sum.Sum(nil))
	return review
}

func (s Status) show(entry *config.Entry) api.TrustEntry {
	couldRun := entry.CouldRun()
	hideWith := func(mask func(string) string) func(string) string {
		return func(credential string) string {
			if couldRun(credential) {
				return credential
			}
			return mask(credential)
		}
	}
	shown := api.TrustEntry{
		Name: redact.Visible(entry.Name), File: entry.File, Line: entry.Line, Approval: api.ApprovalNew,
		Target: message.Text(entry.TargetWith(hideWith(func(string) string { return redact.Hidden }))),
		Text:   config.Indent(entry.Mask(entry.Essence(), hideWith(s.stored.tag))),
	}
	if entry.Stub {
		shown.Target, shown.Text = message.New("trust.runs-nothing"), config.Indent(entry.Mask(entry.JSON, s.stored.tag))
	}
	if previous, known := s.latest[entry.Name]; s.Approves(entry) {
		shown.Approval = api.ApprovalApproved
	} else if known {
		shown.Approval, shown.Previous = api.ApprovalChanged, previous
	}
	return shown
}
