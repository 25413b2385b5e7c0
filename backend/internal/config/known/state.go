package known

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Tool is what SignsOfState reads of a tool. A definition from tools/list unmarshals into it.
type Tool struct {
	Name, Description string
	InputSchema       struct{ Properties map[string]json.RawMessage }
	Annotations       struct{ ReadOnlyHint bool }
}

// SignsOfState returns the name of a tool which suggests that one call changes what later calls of the same
// conversation see. A miss would let one agent disturb another, and a false alarm only costs memory, so it leans to yes.
//
// A read-only mark excuses only a name that merely looks something up: servers also put it on tools that select a page
// or add to a history, since those change nothing outside the server.
func SignsOfState(tools []Tool) (name string, found bool) {
	for _, signs := range []func(Tool) bool{nameShowsState, inputShowsState, descriptionShowsState} {
		if i := slices.IndexFunc(tools, signs); i >= 0 {
			return tools[i].Name, true
		}
	}
	return "", false
}

// The patterns are matched against words in lower case, with a space before and after each.
var (
	stateVerbs = anyOf(`navigate|visit|click|scroll|take screenshot|select|switch|activate|use|cd|chdir|configure|toggle|undo` +
		`|(dis|re)?connect|attach|detach|launch|join|(log|sign) ?(in|out)|authenticate|unlock|begin|subscribe|watch|port forward` +
		`|(run|exec|execute) (command|cmd|script)`)
	stateNouns  = anyOf(`browser|shell|repl|terminal|kernel|breakpoints?|debugger|\w*thinking`)
	stateChange = anyOf(`(open|close|start|stop|end|new|load|reset|clear|set|change|init|initialize)( \w+){0,2} ` +
		`(session|tab|page|window|connection|process|project|workspace|file|document|database|db|context|config|root|dir` +
		`|cwd|directory|folder|default|active|current|mode|profile|state|token|key|credential|account|region|environment)s?`)
	lookUp     = anyOf(`get|list|search|find|read|describe`)
	stateInput = anyOf(`(session|connection|tab|terminal|process|transaction) (id|name)|connection string|pid|thought`)
	stateProse = anyOf(`(subsequent|later|future|following) (\w+ ){0,2}(calls|operations|commands|requests|queries)` +
		`|(current|active|this|persistent|interactive|same) (mcp )?(session|connection|shell)|current (page|tab|context)|(previous|last) (search|query)|(across|between) (tool )?calls` +
		`|currently (selected|open|loaded|connected)|in memory|stateful|(run|runs|execute|executes) (\w+ ){0,2}(shell|terminal|bash)`)
	// Chinese has no spaces between its words.
	chineseProse = anyOf(`\S*((切换|选择|选定|打开|设置|更改)\S{0,6}(目录|文件夹|页面|标签页|会话|连接|项目|数据库|工作区|上下文|账号|账户)` +
		`|当前(会话|页面|标签页|连接|工作目录|选中)|后续\S{0,4}(调用|操作|命令|请求|查询)|登录|浏览器|终端|(执行|运行)\S{0,6}命令|有状态)\S*`)
)

func anyOf(pattern string) func(text string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(" (" + pattern + ") ") })
	return func(text string) bool { return compiled().MatchString(text) }
}

func nameShowsState(tool Tool) bool {
	name := words(tool.Name)
	if tool.Annotations.ReadOnlyHint && lookUp(name) {
		return false
	}
	return stateVerbs(name) || stateNouns(name) || stateChange(name)
}

func inputShowsState(tool Tool) bool {
	for name := range tool.InputSchema.Properties {
		if stateInput(words(name)) {
			return true
		}
	}
	return false
}

func descriptionShowsState(tool Tool) bool {
	// What a tool does is said first. The rest is advice to the model, and long.
	const longest = 400
	start := words(tool.Description[:min(len(tool.Description), longest)])
	return stateProse(start) || strings.ContainsFunc(start, isHan) && chineseProse(start)
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

// words splits snake_case, kebab-case, camelCase and prose alike.
func words(text string) string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return " " + strings.Join(strings.FieldsFunc(spaced.String(), isSeparator), " ") + " "
}
