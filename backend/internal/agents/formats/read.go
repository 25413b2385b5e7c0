package formats

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mcpool/backend/internal/config"
	"mcpool/backend/message"
)

// Entry is an agent's entry in the pool's terms.
type Entry struct {
	config.Definition
	// TimeoutMS and StartTimeoutMS are 0 where the agent sets no limit that the pool must know of.
	TimeoutMS, StartTimeoutMS int64
	Off, BuiltIn              bool
	// Rules names the keys that the agent goes on applying to the server, for as long as it has an entry of its own.
	Rules []string
	// Obstacle says why the pool cannot run the server as the agent would.
	Obstacle message.Message
}

// translation renames an entry's keys and variables into the common dialect, for config to read.
type translation struct {
	*Dialect
	Entry
	common  Object
	project string
	// key is the one being translated.
	key string
}

// Read translates an entry. project is the folder that it belongs to, if any.
func (d *Dialect) Read(name string, entry Object, project string) Entry {
	t := &translation{Dialect: d, common: Object{}, project: project, Entry: Entry{Off: d.OffByDefault}}
	t.Entry.TimeoutMS = d.TimeoutMS
	if t.Entry.BuiltIn = slices.Contains(d.BuiltIn, fmt.Sprint(entry["type"])); t.Entry.BuiltIn {
		return t.Entry
	}
	t.translate(entry)
	t.keepOwnVariables()
	if t.common["command"] == nil && t.common["url"] == nil {
		t.Obstacle = message.New("agents.no-target")
		return t.Entry
	}
	parsed := config.ParseEntry(name, config.Encode(t.common))
	if t.Definition = parsed.Definition(); parsed.Err != nil {
		t.refuse(message.Of(parsed.Err))
	} else if parsed.Self() {
		t.refuse(message.New("agents.connects-already"))
	}
	return t.Entry
}

func (t *translation) translate(entry Object) {
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		value, r := entry[key], t.roleOf(key)
		switch t.key = key; {
		case value == nil:
		case slices.Contains(t.Lacks, key) && !isEmpty(value):
			t.refuse(message.New("agents.unread-key", "key", key))
		case slices.Contains(launchRoles, r):
			t.launchKey(r, value)
		case r != "":
			t.keptKey(r, value)
		case !isEmpty(value) && !config.IsCommentKey(key):
			t.refuseKey(key)
		}
	}
}

func (t *translation) launchKey(r role, value any) {
	table, isTable := value.(Object)
	switch r {
	case "nested":
		if isTable {
			t.translate(table)
		} else {
			t.common["type"] = value
		}
	case "command", "commandLine":
		if isTable { // Zed's older settings
			t.translate(Object{"command": table["path"], "args": table["args"], "env": table["env"]})
		} else {
			t.common["command"] = t.values(value)
		}
	case "httpUrl", "sseUrl":
		t.common["url"] = t.values(value)
		if t.common["type"] == nil {
			t.common["type"] = strings.TrimSuffix(string(r), "Url")
		}
	case "headers", "headerVariables":
		if !isTable {
			t.common["headers"] = value
		}
		for name, text := range table {
			if r == "headers" {
				t.table("headers")[name] = t.values(text)
			} else {
				t.table("headers")[name] = fmt.Sprintf("${%v:-}", text)
			}
		}
	case "bearerVariable":
		t.table("headers")["Authorization"] = fmt.Sprintf("Bearer ${%v}", value)
	case "oauth":
		t.oauth(value)
	case "scopes", "resource":
		t.oauth(Object{string(r): value})
	default:
		t.common[string(r)] = t.values(value)
	}
}

func (t *translation) keptKey(r role, value any) {
	text := strings.ToLower(fmt.Sprint(value))
	count, _ := strconv.ParseFloat(text, 64)
	switch r {
	case "note":
		return
	case "enabled", "disabled":
		if text == map[role]string{"enabled": "false", "disabled": "true"}[r] {
			t.Off = true
		} else if r == "enabled" && t.OffByDefault {
			t.Off = false
		}
		return
	case "milliseconds":
		t.Entry.TimeoutMS = int64(count)
	case "seconds":
		t.Entry.TimeoutMS = int64(count * 1000)
	case "startSeconds":
		t.StartTimeoutMS = int64(count * 1000)
	}
	if !Same(value, t.Defaults[t.key]) {
		t.Rules = append(t.Rules, t.key)
	}
}

// oauth takes each agent's spelling of the same few keys. A flag or a word that just asks for OAuth needs none.
func (t *translation) oauth(value any) {
	settings, isTable := value.(Object)
	if !isTable && !slices.Contains([]string{"true", "false", "oauth", "dynamic_discovery"}, fmt.Sprint(value)) {
		t.refuseKey(t.key)
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		value, name := t.values(settings[key]), strings.ToLower(strings.ReplaceAll(key, "_", ""))
		switch variable := soleVariable(fmt.Sprint(value)); {
		case isEmpty(value), name == "enabled", name == "type" && value == "oauth":
			continue
		case name == "clientsecret" && variable != "":
			name, value = "clientsecretenv", variable
		case name == "callbackport":
			name, value = "redirecturi", fmt.Sprintf("http://localhost:%v/callback", value)
		}
		common := map[string]string{
			"clientid": "client_id", "clientsecretenv": "client_secret_env", "scope": "scopes", "scopes": "scopes",
			"resource": "resource", "redirecturi": "callback_url",
		}[name]
		if common == "" {
			t.refuseKey(t.key + "." + key)
			continue
		}
		t.table("auth")["type"], t.table("auth")[common] = "oauth", value
	}
}

func (t *translation) table(key string) Object {
	table, ok := t.common[key].(Object)
	if !ok {
		table = Object{}
		t.common[key] = table
	}
	return table
}

// values translates the variables in all the text of a value.
func (t *translation) values(value any) any {
	switch value := value.(type) {
	case string:
		return t.text(value)
	case []any:
		list := slices.Clone(value)
		for i, item := range list {
			list[i] = t.values(item)
		}
		return list
	case Object:
		table := Object{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			table[key] = t.values(value[key])
		}
		return table
	}
	return value
}

func (t *translation) refuseKey(key string) {
	t.refuse(message.New("agents.unsupported-key", "key", key))
}

func (t *translation) refuse(why message.Message) {
	if t.Obstacle.IsZero() {
		t.Obstacle = why
	}
}

func isEmpty(value any) bool {
	return slices.Contains([]string{"null", "false", "[]", "{}", `""`}, string(config.Encode(value)))
}
