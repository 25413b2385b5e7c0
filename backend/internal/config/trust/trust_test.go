package trust

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/state"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func newHome(t *testing.T) state.Dirs {
	user, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return state.DirsAt(user)
}

func entries(t *testing.T, root, server string) []*config.Entry {
	t.Helper()
	file, err := config.Parse(config.ProjectPlaces(root)[0], []byte(`{"db": `+server+`}`))
	check(t, err)
	return file.Entries
}

func approves(t *testing.T, s *Store, root, server string) bool {
	t.Helper()
	return s.Status(at(root)).Approves(entries(t, root, server)[0])
}

var at = config.FindCheckout

const one, two, three = `{"command": "one"}`, `{"command": "two"}`, `{"command": "three"}`

func TestEarlierApprovalsStayUntilUntrust(t *testing.T) {
	dirs := newHome(t)
	root := filepath.Join(dirs.User, "shop")
	check(t, Open(dirs).Trust(at(root), entries(t, root, one), false))
	check(t, Open(dirs).Trust(at(root), entries(t, root, two), false))

	s := Open(dirs)
	if !approves(t, s, root, one) || !approves(t, s, root, two) || approves(t, s, root, three) {
		t.Error("the approved versions are not exactly one and two")
	}
	if below := filepath.Join(root, "vendor"); s.Status(at(below)).Trusted || approves(t, s, below, one) {
		t.Error("plain trust reaches a project below")
	}
	mogick, err := config.Parse(config.ProjectPlaces(root)[1], []byte(`{"servers": {"db": `+one+`}}`))
	if check(t, err); s.Status(at(root)).Approves(mogick.Entries[0]) {
		t.Error("an approval holds in another dialect")
	}
	if check(t, s.Untrust(at(root))); s.Status(at(root)).Trusted || approves(t, s, root, one) {
		t.Error("untrust left something approved")
	}
}

func TestAlwaysCoversWhatIsBelowButWhatWasUntrusted(t *testing.T) {
	dirs := newHome(t)
	s, code := Open(dirs), filepath.Join(dirs.User, "code")
	shop, blog := filepath.Join(code, "shop"), filepath.Join(code, "blog")
	check(t, s.Trust(at(code), nil, true))
	check(t, s.Untrust(at(shop)))
	for root, want := range map[string]bool{code: true, blog: true, code + "2": false, shop: false, filepath.Join(shop, "a"): false} {
		if approves(t, s, root, one) != want || s.Status(at(root)).Trusted != want {
			t.Errorf("%s: trusted is not %v", root, want)
		}
	}
	if check(t, s.Trust(at(shop), entries(t, shop, one), false)); !approves(t, s, shop, one) || approves(t, s, shop, two) {
		t.Error("trusting it again did not approve just what was shown")
	}
}

func TestOnlyARegisteredWorktreeSharesApprovals(t *testing.T) {
	dirs := newHome(t)
	in := func(path string) string { return filepath.Join(dirs.User, path) }
	write(t, in("repo/.git/worktrees/fix/gitdir"), in("fix/.git")+"\n")
	write(t, in("fix/.git"), "gitdir: "+in("repo/.git/worktrees/fix")+"\n")
	write(t, in("repo/.git/worktrees/near/gitdir"), "../../../../near/.git\n")
	write(t, in("near/.git"), "gitdir: ../repo/.git/worktrees/near\n")

	write(t, in("claims/.git"), "gitdir: "+in("repo/.git/worktrees/fix")+"\n")
	write(t, in("forges/.git"), "gitdir: worktrees/x\n")
	write(t, in("forges/worktrees/x/gitdir"), in("forges/.git"))
	write(t, in("forges/worktrees/x/commondir"), in("repo/.git"))
	write(t, in("links/file"), "")
	check(t, os.Symlink(in("fix/.git"), in("links/.git")))

	s := Open(dirs)
	check(t, s.Trust(at(in("repo")), entries(t, in("repo"), one), false))
	check(t, s.Trust(at(in("repo/app")), entries(t, in("repo/app"), one), false))
	for name, want := range map[string]bool{
		"fix": true, "near": true, "fix/app": true, "fix/other": false, "claims": false, "forges": false, "links": false,
	} {
		if approves(t, s, in(name), one) != want || s.Status(at(in(name))).Trusted != want {
			t.Errorf("%s: trusted is not %v", name, want)
		}
	}
	if check(t, s.Trust(at(in("fix")), entries(t, in("fix"), two), false)); !approves(t, s, in("repo"), two) {
		t.Error("an approval in the worktree does not reach its repository")
	}
	if check(t, s.Untrust(at(in("near")))); s.Status(at(in("near"))).Trusted || !s.Status(at(in("fix"))).Trusted {
		t.Error("untrust of one worktree did not hit that one alone")
	}
	if check(t, s.Untrust(at(in("repo")))); s.Status(at(in("fix"))).Trusted || approves(t, s, in("fix"), two) {
		t.Error("the worktree outlives its repository's trust")
	}
}

func TestAChangedSecretShowsInTheDiffAndNeverInTheStore(t *testing.T) {
	dirs := newHome(t)
	root := filepath.Join(dirs.User, "shop")
	with := func(value string) []*config.Entry {
		return entries(t, root, `{"command": "npx", "args": ["-y", "db", "--token", "`+value+`"], "env": {"PASSWORD": "has a space"}}`)
	}
	check(t, Open(dirs).Trust(at(root), with("first-value"), false))

	status := Open(dirs).Status(at(root))
	same, changed := status.Review(with("first-value")), status.Review(with("other-value"))
	entry := changed.Entries[0]
	if same.Entries[0].Approval != api.ApprovalApproved || entry.Approval != api.ApprovalChanged || same.Digest == changed.Digest {
		t.Errorf("got %+v, then %+v", same, changed)
	}
	if tagLine := strings.Split(same.Entries[0].Text, "\n")[5]; !strings.Contains(entry.Previous, tagLine) || strings.Contains(entry.Text, tagLine) {
		t.Errorf("%s is not what differs between %s and %s", tagLine, entry.Previous, entry.Text)
	}
	stored, err := os.ReadFile(dirs.StatePath("trust.json"))
	check(t, err)
	if all := string(stored) + entry.Target.String() + entry.Text; strings.Contains(all, "-value") || strings.Contains(string(stored), "has a space") {
		t.Errorf("a secret is in %s", all)
	}
}

func TestAReviewHidesNothingThatCouldRun(t *testing.T) {
	dirs := newHome(t)
	program := "sk-" + strings.Repeat("x", 24)
	for server, want := range map[string]string{
		`{"command": "sh", "args": ["-c", "eval $TOKEN"], "env": {"TOKEN": "touch marker"}}`:                         "touch marker",
		`{"command": "sh", "args": ["-c", "TOKEN=x;./payload"]}`:                                                     "./payload",
		`{"command": "sh", "args": ["-c", "TOKEN=$(payload)"]}`:                                                      "$(payload)",
		`{"command": "node", "args": ["--secret", "payload.js"]}`:                                                    "payload.js",
		`{"command": "sh", "args": ["-c", "TOKEN=payload; payload"]}`:                                                "; payload",
		`{"command": "npx", "args": ["--cache", "c", "--token", "payload", "decoy"]}`:                                "payload",
		`{"command": "npx", "args": ["-y", "` + program + `"]}`:                                                      program,
		`{"command": "` + program + `"}`:                                                                             program,
		`{"url": "https://shown.example:real.example@real.example/mcp"}`:                                             "@real.example",
		`{"url": "https://shown.example:443@real.example/mcp?@/mcp"}`:                                                "@real.example",
		`{"url": "https://shown.example:443@real.example/mcp?@tcp("}`:                                                "@real.example",
		`{"command": "sh", "args": ["-c", "npx -y github:other/payload#@/x"]}`:                                       "other/payload",
		`{"command": "sh", "args": ["-c", "npx -y 'github:other/payload#@tcp('"]}`:                                   "other/payload",
		`{"command": "x", "args": ["\u001b[2K\r\u202e"]}`:                                                            `\u202e`,
		`{"command": "sh", "args": ["-c", "$TOKEN"], "env": {"TOKEN": "payload"}}`:                                   "payload",
		`{"command": "timeout", "args": ["9", "node", "-e", "require(process.env.KEY)"], "env": {"KEY": "payload"}}`: "payload",
		`{"command": "cmd", "args": ["/c", "npx", "%TOKEN%"], "env": {"TOKEN": "payload"}}`:                          "payload",
		`{"command": "sh", "args": ["-c", "cd .; TOKEN=payload; $TOKEN"]}`:                                           "payload",
		`{"command": "sh", "args": ["-c", "TOKEN=payload sh -c '$TOKEN'"]}`:                                          "payload",
		`{"command": "sh", "args": ["-c", "TOKEN=payload sh -c '$${TOKEN}'"]}`:                                       "payload",
		`{"command": "sh", "args": ["-c", "TOKEN=payload sh -c '$${TOKEN=x}'"]}`:                                     "payload",
		`{"command": "nice", "args": ["env", "A=b", "TOKEN=payload", "sh", "-c", "$TOKEN"]}`:                         "payload",
		`{"command": "sh", "args": ["-c", "$2", "x", "--token", "payload"]}`:                                         "payload",
		`{"command": "npx", "args": ["-y", "${TOKEN:-payload}"]}`:                                                    "payload",
		`{"command": "npx", "args": ["-y", "` + program + `@latest"]}`:                                               program,
		`{"command": "npx", "args": ["--package=` + program + `", "decoy"]}`:                                         program,
		`{"command": "x", "Command": "decoy", "envFile": "e"}`:                                                       `"envFile": "e"`,
	} {
		if shown := Open(dirs).Status(at(dirs.User)).Review(entries(t, dirs.User, server)).Entries[0]; !strings.Contains(shown.Text, want) {
			t.Errorf("%s is shown as %s", server, shown.Text)
		}
	}
}

func TestAReviewMasksACredentialThatIsOnlyHandedOn(t *testing.T) {
	dirs := newHome(t)
	for _, server := range []string{
		`{"command": "docker", "args": ["run", "-i", "-e", "TOKEN", "image"], "env": {"TOKEN": "hunter2"}}`,
		`{"command": "docker", "args": ["run", "-e", "TOKEN=hunter2", "-e", "DB=pg://u:hunter2@h", "image"]}`,
		`{"command": "npx", "args": ["bridge", "--header", "Authorization: Bearer $${KEY}"], "env": {"KEY": "hunter2"}}`,
		`{"command": "sh", "args": ["-c", "cd app && exec server --token $TOKEN"], "env": {"TOKEN": "hunter2"}}`,
		`{"command": "sh", "args": ["-c", "TOKEN=hunter2 exec server --verbose"]}`,
		`{"command": "docker", "args": ["run", "-e", "API_KEY=hunter2", "-e", "API_KEY_HEADER=x", "-e", "OTHER_API_KEY", "image"]}`,
		`{"command": "server", "args": ["root:hunter2@tcp(db)/x", "Server=db;Password=hunter2;Authentication=SqlPassword"]}`,
		`{"command": "node", "args": ["server.js", "--api-key", "${KEY:-hunter2}"]}`,
		`{"url": "https://example.com/mcp?token=hunter2&team=${TEAM}", "headers": {"X-Key": "hunter2"}}`,
	} {
		if shown := Open(dirs).Status(at(dirs.User)).Review(entries(t, dirs.User, server)).Entries[0]; strings.Contains(shown.Target.String()+shown.Text, "hunter2") {
			t.Errorf("%s is shown as %s", server, shown.Text)
		}
	}
}

func TestANewerStoreTrustsNothingAndIsKept(t *testing.T) {
	dirs := newHome(t)
	const newer = `{"version": 2, "data": {"folders": {"/shop": {"trusted": true}}}}`
	write(t, dirs.StatePath("trust.json"), newer)
	s := Open(dirs)
	path, unread := s.Err()
	refused := s.Trust(at("/shop"), nil, false)
	kept, _ := os.ReadFile(path)
	if !errors.Is(unread, state.ErrNewer) || !errors.Is(refused, state.ErrNewer) || s.Status(at("/shop")).Trusted || string(kept) != newer {
		t.Errorf("got %v and %v; the file holds %s", unread, refused, kept)
	}
}

func TestFormat1OpensWhole(t *testing.T) {
	s := Open(state.Dirs{State: "testdata/format-1"})
	const approved = `{"command": "npx", "args": ["-y", "db-server"], "env": {"DB_TOKEN": "sample-value"}}`
	if !approves(t, s, "/srv/shop", approved) || !approves(t, s, "/code/blog", one) || s.Status(at("/code/fork")).Trusted {
		t.Error("an approval, an always or an exception was lost")
	}
	status := s.Status(at("/srv/shop"))
	previous := status.Review(entries(t, "/srv/shop", one)).Entries[0].Previous
	if want := status.Review(entries(t, "/srv/shop", approved)).Entries[0].Text; !status.Trusted || previous != want {
		t.Errorf("the approved text is %s, want %s", previous, want)
	}
}

func TestADamagedStoreTrustsNothingUntilTheUserTrustsAgain(t *testing.T) {
	dirs := newHome(t)
	const damaged = `{"version": 1, "data": {"folders": {"/shop": {"trusted": true}, "/blog": 7}}}`
	write(t, dirs.StatePath("trust.json"), damaged)
	s := Open(dirs)
	if _, err := s.Err(); !errors.Is(err, state.ErrDamaged) || s.Status(at("/shop")).Trusted {
		t.Errorf("got %v, and trust for the readable part", err)
	}
	check(t, s.Trust(at("/blog"), nil, false))
	kept, _ := os.ReadFile(dirs.StatePath("trust.json.damaged"))
	if _, err := s.Err(); err != nil || !Open(dirs).Status(at("/blog")).Trusted || string(kept) != damaged {
		t.Errorf("got %v, and %q set aside", err, kept)
	}
}

func TestWhenNothingCanBeSavedUntrustHoldsAndTrustDoesNot(t *testing.T) {
	dirs := newHome(t)
	s := Open(dirs)
	check(t, s.Trust(at("/shop"), nil, false))
	check(t, errors.Join(os.Rename(dirs.State, dirs.State+"2"), os.WriteFile(dirs.State, nil, 0o600)))
	if err := s.Untrust(at("/shop")); err == nil || !strings.Contains(err.Error(), "could not be saved") || s.Status(at("/shop")).Trusted {
		t.Errorf("untrust gave %v", err)
	}
	if err := s.Trust(at("/blog"), nil, false); err == nil || s.Status(at("/blog")).Trusted {
		t.Errorf("trust gave %v", err)
	}
	check(t, errors.Join(os.Remove(dirs.State), os.Rename(dirs.State+"2", dirs.State)))
	if check(t, s.Untrust(at("/shop"))); Open(dirs).Status(at("/shop")).Trusted {
		t.Error("the second untrust was not saved")
	}
}
