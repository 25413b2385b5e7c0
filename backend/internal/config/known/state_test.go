package known

import (
	"encoding/json"
	"testing"
)

func TestSignsOfState(t *testing.T) {
	const readOnly = `, "annotations": {"readOnlyHint": true}`
	for definition, want := range map[string]bool{
		`"name": "set_working_dir"`:                                         true,
		`"name": "openFile"`:                                                true,
		`"name": "db.use-database"`:                                         true,
		`"name": "sign_in"`:                                                 true,
		`"name": "configure_api_token"`:                                     true,
		`"name": "python_repl"`:                                             true,
		`"name": "run_command"`:                                             true,
		`"name": "select_page"` + readOnly:                                  true,
		`"name": "list_browsers"` + readOnly:                                false,
		`"name": "get_shell_help"` + readOnly:                               false,
		`"name": "ask", "inputSchema": {"properties": {"sessionId": true}}`: true,
		`"name": "pick", "description": "Picks the team for subsequent tool calls."`:  true,
		`"name": "shot", "description": "A picture of the current page."` + readOnly:  true,
		`"name": "reply_to_user", "description": "Posts a reply in the given topic."`: false,
		`"name": "open_issue", "inputSchema": {"properties": {"title": {}}}`:          false,
		`"name": "set_labels"`: false,
		`"name": "query", "inputSchema": {"properties": {"connectionString": {}}}`: true,
		`"name": "write_file"`: false,
		`"name": "kube", "description": "List, get, or set the current context."`: true,
		`"name": "more", "description": "The next page of the previous search."`:  true,
		`"name": "mulu", "description": "切换当前工作目录"`:                               true,
		`"name": "zhixing", "description": "执行一条 shell 命令，供后续调用使用。"`:              true,
		`"name": "tianqi", "description": "查询指定城市的天气。"`:                           false,
	} {
		tools := []Tool{{Name: "echo"}, {}}
		if err := json.Unmarshal([]byte("{"+definition+"}"), &tools[1]); err != nil {
			t.Fatal(err)
		}
		if name, found := SignsOfState(tools); found != want || found && name != tools[1].Name {
			t.Errorf("%s: got %q, %v", definition, name, found)
		}
	}
}
