package agents

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/keypath"
	"mcpool/backend/internal/config/userfile"
	"mcpool/backend/internal/platform/state"
)

// backup is a folder with two copies of a file: before wiring, under its own name, and right after. The folder's name
// is their checksum.
type backup struct {
	Folder  string `json:"folder"`
	Created bool   `json:"created,omitempty"`
	// CreatedFolder says that the folder which holds the file did not exist either.
	CreatedFolder bool `json:"createdFolder,omitempty"`
	// Secrets says what each placeholder in the copies stands for.
	Secrets []credential `json:"secrets,omitempty"`
}

// credential is the nth of a server's, whatever its value is by now.
type credential struct {
	Project string `json:"project,omitempty"`
	Server  string `json:"server"`
	Nth     int    `json:"nth"`
}

const placeholderStart = "MCPOOL_SECRET_"

func placeholder(i int) []byte { return fmt.Appendf(nil, "%s%d_", placeholderStart, i) }

// inText is a value as it stands between the quotes of JSON, TOML or YAML.
func inText(value string) []byte {
	quoted := config.Encode(value)
	return quoted[1 : len(quoted)-1]
}

func (j *job) credentials(ctx context.Context, s *server) ([]string, error) {
	def, err := j.pool.resolve(ctx, s)
	return config.ParseEntry(s.entry.Name, config.Encode(def)).Literals(), err
}

func backupFolder(a *agent, path string, texts [2][]byte) string {
	return a.ID + "-" + digest([]string{path, string(texts[0]), string(texts[1])})[:8]
}

func (j *job) copyPaths(b backup, path string) [2]string {
	before := j.dirs.StatePath("backups", filepath.Base(b.Folder), filepath.Base(path))
	return [2]string{before, before + ".wired"}
}

// copies returns a file as it was before and after wiring, with today's credentials. Both are nil unless they are whole.
func (j *job) copies(a *agent, path string, values ...string) (before, wired *formats.Document) {
	kept, known := a.wiring.Files[path]
	if !known {
		return nil, nil
	}
	var texts [2][]byte
	for i, file := range j.copyPaths(kept, path) {
		texts[i], _ = userfile.Read(file, formats.MaxFileSize) // a missing copy fails the check below
	}
	if kept.Folder != backupFolder(a, path, texts) {
		return nil, nil
	}
	var docs [2]*formats.Document
	for i, text := range texts {
		for n, value := range values {
			if value != "" {
				text = bytes.ReplaceAll(text, placeholder(n), inText(value))
			}
		}
		if docs[i], _ = formats.ParseDocument(path, text); docs[i] == nil {
			return nil, nil
		}
	}
	return docs[0], docs[1]
}

// secretsOf returns the present value of each of a backup's placeholders, or "" for one that is gone.
func (j *job) secretsOf(ctx context.Context, b backup) ([]string, error) {
	values := make([]string, len(b.Secrets))
	for i, c := range b.Secrets {
		if r := j.pool.named(c.Project, c.Server); r.server != nil {
			all, err := j.credentials(ctx, r.server)
			if err != nil {
				return nil, err
			} else if c.Nth >= 0 && c.Nth < len(all) {
				values[i] = all[c.Nth]
			}
		}
	}
	return values, nil
}

// plannedBackup has no Folder where the file gets no copies.
type plannedBackup struct {
	backup
	texts [2][]byte
}

func (w *wirer) planBackups(ctx context.Context) error {
	a, j := w.agent, w.agent.job
	w.backups = map[string]plannedBackup{}
	for i, file := range w.Files {
		path, earlier := file.File, a.wiring.Files[file.File]
		if w.edits[path] == nil {
			continue
		}
		base := cmp.Or(w.unwired.next[path], j.doc(path))
		b := plannedBackup{texts: [2][]byte{base.Text, w.next[path].Text}}
		b.Created = !formats.Exists(path) || earlier.Created && a.isBlank(base)
		b.CreatedFolder = !formats.Exists(filepath.Dir(path)) || earlier.CreatedFolder
		clean, err := w.hideCredentials(ctx, path, &b)
		if err != nil {
			return err
		} else if clean {
			b.Folder = backupFolder(a, path, b.texts)
		}
		if w.backups[path] = b; clean && !b.Created {
			w.Files[i].Backup = j.copyPaths(b.backup, path)[0]
		}
	}
	return nil
}

// hideCredentials reports whether that worked, which it does not where a file spells one in some other way.
func (w *wirer) hideCredentials(ctx context.Context, path string, b *plannedBackup) (bool, error) {
	var hidden []string
	hide := func(s *server, values []string) {
		for nth, value := range values {
			if !slices.Contains(hidden, value) {
				for i, text := range b.texts {
					b.texts[i] = bytes.ReplaceAll(text, inText(value), placeholder(len(hidden)))
				}
				hidden, b.Secrets = append(hidden, value), append(b.Secrets, credential{s.root, s.entry.Name, nth})
			}
		}
	}
	for _, p := range w.pooled {
		values, err := w.agent.job.credentials(ctx, p.server)
		if err != nil {
			return false, err
		} else if p.section.file == path {
			hide(p.server, values)
			hide(p.server, p.parsed().Literals()) // the pool's may be newer
		}
	}
	doc, err := formats.ParseDocument(path, b.texts[0])
	if err != nil {
		return false, nil // the file just gets no backup
	}
	decoded := config.Encode(doc.Tree)
	return !slices.ContainsFunc(hidden, func(value string) bool { return bytes.Contains(decoded, inText(value)) }), nil
}

func (a *agent) isBlank(doc *formats.Document) bool {
	return doc.IsBare() || a.Blank != "" && strings.TrimSpace(string(doc.Text)) == strings.TrimSpace(a.Blank)
}

func (w *wirer) writeFile(ctx context.Context, path string) error {
	a, j := w.agent, w.agent.job
	next, wires := w.backups[path]
	if !wires {
		return j.restoreFile(ctx, a, w.next[path])
	}
	for i, file := range j.copyPaths(next.backup, path) {
		if next.Folder == "" {
			break
		} else if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o700), state.Replace(file, next.texts[i], 0o600)); err != nil {
			return err
		}
	}
	earlier, hadBackup := a.wiring.Files[path]
	a.wiring.Files[path] = next.backup
	err := j.ledgerFile().Save(j.ledger)
	if err == nil {
		err = j.replace(ctx, w.next[path])
	}
	spent := earlier
	if err != nil {
		if spent, a.wiring.Files[path] = next.backup, earlier; !hadBackup {
			delete(a.wiring.Files, path)
		}
	}
	if spent.Folder != a.wiring.Files[path].Folder {
		j.dropBackup(spent, path)
	}
	return err
}

// restoreFile writes a file that needs its backup no more. One that only wiring had made goes.
func (j *job) restoreFile(ctx context.Context, a *agent, next *formats.Document) error {
	kept := a.wiring.Files[next.Path]
	if err := j.replace(ctx, next); err != nil {
		return err
	}
	j.dropBackup(kept, next.Path)
	if delete(a.wiring.Files, next.Path); !kept.Created || !a.isBlank(next) {
		return nil
	}
	err := os.Remove(next.Path)
	if kept.CreatedFolder {
		_ = os.Remove(filepath.Dir(next.Path)) // it stays if anything else is in it by now
	}
	return err
}

func (j *job) dropBackup(b backup, path string) {
	if folder := filepath.Base(b.Folder); folder != "." && filepath.IsLocal(folder) {
		copies := j.copyPaths(b, path)
		for _, file := range []string{copies[0], copies[1], filepath.Dir(copies[0])} {
			_ = os.Remove(file) // what is left behind holds no credential, and is never believed
		}
	}
}

// verbatim brings back the user's own lines, comments and all, where a merge by lines means the same as restored.
func verbatim(restored, before, wired, now *formats.Document) *formats.Document {
	from := string(wired.Text)
	undoing := udiff.Lines(from, string(before.Text))
	mayComment := regexp.MustCompile(`#|//|/\*`)
	// An edit within wiring's own lines goes with them, unless it may hold a comment.
	later := slices.DeleteFunc(udiff.Lines(from, string(now.Text)), func(edit udiff.Edit) bool {
		return !mayComment.MatchString(edit.New) && slices.ContainsFunc(undoing, func(own udiff.Edit) bool {
			return own.Start <= edit.Start && edit.Start < edit.End && edit.End <= own.End
		})
	})
	edits, ok := udiff.Merge(undoing, later)
	text, err := udiff.ApplyBytes(wired.Text, edits)
	if !ok || err != nil {
		return restored
	}
	if merged, err := formats.ParseDocument(now.Path, text); err == nil && keypath.Same(merged.Tree, restored.Tree) {
		return merged
	}
	return restored
}
