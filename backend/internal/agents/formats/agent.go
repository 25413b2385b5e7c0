// Package formats knows, as data, where each coding agent keeps its MCP servers and how it writes them.
package formats

import (
	"bytes"
	"cmp"
	_ "embed"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"mcpool/backend/api"
)

// Agent is one table of agents.toml.
type Agent struct {
	ID   string `toml:"-"`
	Name string `toml:"name"`
	// Clients are lower-case beginnings of a word in the name that it gives in MCP's handshake.
	Clients []string `toml:"clients"`

	// Files are its user's config files. Darwin and Windows replace them on those systems.
	Files   []string `toml:"files"`
	Darwin  []string `toml:"darwin"`
	Windows []string `toml:"windows"`
	// Markers show that it is installed. Without any, the folder of its file does.
	Markers []string `toml:"markers"`
	// ProjectFiles are its own files in a project. PoolFiles are those that the pool reads as well.
	ProjectFiles []string `toml:"project_files"`
	PoolFiles    []string `toml:"pool_files"`
	// Overrides says that its own entry for a project replaces the namesake in PoolFiles.
	Overrides bool `toml:"overrides"`
	// Source says that the pool takes servers from its user's file too.
	Source bool `toml:"source"`
	// Blank is what a new file starts with.
	Blank string `toml:"blank"`

	// Key leads to a file's servers; "mcpServers" by default. OtherKeys are where other versions keep them.
	Key       []string   `toml:"key"`
	OtherKeys [][]string `toml:"other_keys"`
	// Private leads, in the user's file, to the servers for one {project}.
	Private []string `toml:"private"`
	// List says that the servers are a list, not a table.
	List bool `toml:"list"`
	// Merges says that entries of one name in several files are merged key by key.
	Merges bool `toml:"merges"`
	// StrictJSON says that it refuses trailing commas, and comments too unless it takes Comments.
	Comments   bool `toml:"comments"`
	StrictJSON bool `toml:"strict_json"`
	// ToolLimit is the most tools that it takes; 0 for no limit.
	ToolLimit int `toml:"tool_limit"`

	// Projects are tables whose keys are the folders that it has been used in.
	Projects []Place `toml:"projects"`
	// Off are lists of servers that are switched off, and Switches are flags that are false for such a {name}.
	Off      []Place `toml:"off"`
	Switches []Place `toml:"switches"`
	// Allowed leads to a list outside of which every server is off.
	Allowed []string `toml:"allowed"`
	// Rules, RuleFiles (a glob) and the SettingRules keys of its Settings files may refer to servers and tools by name.
	Rules        []Place  `toml:"rules"`
	RuleFiles    []string `toml:"rule_files"`
	Settings     []string `toml:"settings"`
	SettingRules []string `toml:"setting_rules"`
	// Trusted is the value that is true, or is TrustedAs, for a {project} that its user trusts.
	Trusted   Place    `toml:"trusted"`
	TrustedAs string   `toml:"trusted_as"`
	Approval  Approval `toml:"approval"`

	Dialect
}

// Place is a value in a file: by default in the agent's own files.
type Place struct {
	File string   `toml:"file"`
	Key  []string `toml:"key"`
}

// Approval is how an agent records which servers of a project's PoolFiles its user lets it start. These are keys beside
// its Trusted value, or in a Settings file.
type Approval struct {
	All      string `toml:"all"`
	Approved string `toml:"approved"`
	Rejected string `toml:"rejected"`
}

//go:embed agents.toml
var agentsTOML []byte

// All returns the agents in the table's order. It panics on a bad table, which the tests would show.
var All = sync.OnceValue(func() (agents []*Agent) {
	var rows map[string]Object
	must(toml.Unmarshal(agentsTOML, &rows))
	for id, row := range rows {
		if base, ok := row["like"].(string); ok { // it differs from that agent only in the keys given
			own := row
			row = maps.Clone(rows[base])
			maps.Copy(row, own)
			delete(row, "like")
		}
		text, err := toml.Marshal(row)
		a := &Agent{ID: id}
		must(cmp.Or(err, toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(a)))
		if a.Key == nil {
			a.Key = []string{"mcpServers"}
		}
		must(a.prepare())
		agents = append(agents, a)
	}
	position := func(a *Agent) int { return bytes.Index(agentsTOML, []byte("\n["+a.ID+"]")) }
	slices.SortFunc(agents, func(a, b *Agent) int { return position(a) - position(b) })
	return agents
})

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// IDs lists the agents by the names that commands take.
func IDs() (ids []string) {
	for _, a := range All() {
		ids = append(ids, a.ID)
	}
	return ids
}

// Lookup takes an agent's id or its name, in any case and spacing.
func Lookup(typed string) (*Agent, error) {
	plain := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	for _, a := range All() {
		if strings.EqualFold(plain(typed), plain(a.ID)) || strings.EqualFold(plain(typed), plain(a.Name)) {
			return a, nil
		}
	}
	return nil, api.Fail(api.CodeNotFound, "agents.no-such-agent", "name", typed, "ids", IDs())
}

// IDFor returns the id of the agent that goes by that id, or gives that name in MCP's handshake; or "".
func IDFor(client string) string {
	client = strings.ToLower(client)
	if slices.Contains(IDs(), client) {
		return client
	}
	for _, a := range slices.Backward(All()) { // the last that fits is the most specific
		if slices.ContainsFunc(a.Clients, func(start string) bool { return strings.Contains(" "+client, " "+start) }) {
			return a.ID
		}
	}
	return ""
}

// Fill replaces {project} and {name} in a key.
func Fill(key []string, project, name string) []string {
	filled := make([]string, len(key))
	for i, part := range key {
		filled[i] = cmp.Or(map[string]string{"{project}": project, "{name}": name}[part], part)
	}
	return filled
}

// Machine is what the table's paths depend on.
type Machine struct {
	OS, Home, JeikCode, Mogick string
	Getenv                     func(string) string
}

// Path fills in one of the table's paths. A relative one is within project, and empty without one.
func (m Machine) Path(pattern, project string) string {
	if rest, ok := strings.CutPrefix(pattern, "~"); ok {
		return filepath.Join(m.Home, rest)
	}
	inside, rest, ok := strings.Cut(strings.TrimPrefix(pattern, "{"), "}")
	if !ok && project == "" {
		return ""
	} else if !ok {
		return filepath.Join(project, pattern)
	}
	variable, fallback, _ := strings.Cut(inside, "|")
	folder := map[string]string{"jeikcode": m.JeikCode, "mogick": m.Mogick}[inside]
	switch {
	case inside == "app" && m.OS == "windows":
		variable, fallback = "APPDATA", "~/AppData/Roaming"
	case inside == "app" && m.OS == "darwin":
		folder = filepath.Join(m.Home, "Library", "Application Support")
	case inside == "app", inside == "xdg":
		variable, fallback = "XDG_CONFIG_HOME", "~/.config"
	}
	if folder == "" {
		if folder = m.Getenv(variable); !filepath.IsAbs(folder) {
			folder = m.Path(fallback, "")
		}
	}
	return filepath.Join(folder, rest)
}

// UserFiles returns the agent's user config files. The first takes new entries.
func (a *Agent) UserFiles(m Machine) (files []string) {
	patterns := a.Files
	if own := map[string][]string{"darwin": a.Darwin, "windows": a.Windows}[m.OS]; own != nil {
		patterns = own
	}
	for _, pattern := range patterns {
		pattern, optional := strings.CutPrefix(pattern, "?")
		if path := m.Path(pattern, ""); !optional {
			files = append(files, path)
		} else if Exists(filepath.Dir(path)) {
			return []string{path}
		}
	}
	first := max(slices.IndexFunc(files, Exists), 0)
	files[0], files[first] = files[first], files[0]
	return files
}

// Found reports whether the agent has run on this machine. Its file proves nothing where mcpool writes that too.
func (a *Agent) Found(m Machine) bool {
	file := a.UserFiles(m)[0]
	if a.Markers == nil {
		return Exists(filepath.Dir(file))
	}
	return !a.Source && Exists(file) || slices.ContainsFunc(a.Markers, func(marker string) bool { return Exists(m.Path(marker, "")) })
}

// Exists reports whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
