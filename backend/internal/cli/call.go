package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"mcpool/backend/api"
	"mcpool/backend/message"
)

// maxArgumentsMiB is the limit of one message.
const maxArgumentsMiB = 64

func callCommand(a *app) *cobra.Command {
	return withSessionFlag(a, &cobra.Command{
		Use:   "call SERVER TOOL [JSON]",
		Short: "control.call",
		Long:  "control.call-long",
		Example: `  mcpool call filesystem read_text_file '{"path": "README.md"}'
  mcpool call filesystem list_allowed_directories --json
  mcpool call memory create_entities - < entities.json`,
		Args:              takes("SERVER", "TOOL", "[JSON]"),
		ValidArgsFunction: a.completeTools,
		RunE:              a.onServer(a.callTool),
	})
}

func (a *app) callTool(ctx context.Context, ref api.ServerRef, args []string) (err error) {
	request := api.CallToolRequest{ServerRef: ref, Tool: args[0], Arguments: json.RawMessage("{}")}
	if len(args) > 1 {
		if request.Arguments, err = readArguments(ctx, args[1]); err != nil {
			return err
		}
	}
	answer, err := await(ctx, a, tr("control.calling", "tool", request.Tool), api.CallTool, request)
	if refused, ok := errors.AsType[*api.Error](err); ok && refused.Code == api.CodeInvalid && refused.Fix.IsZero() {
		refused.Fix = message.Text(seeTools(ref.Name))
	}
	if err != nil {
		return err
	}
	result := gjson.ParseBytes(answer.Result)
	return failIf(result.Get("isError").Bool(), a.report(answer.Result, func() { a.printResult(result) }))
}

func readArguments(ctx context.Context, text string) (_ json.RawMessage, err error) {
	if text == "-" {
		if text, err = readPiped(ctx, os.Stdin, maxArgumentsMiB); err != nil {
			return nil, err
		}
	}
	arguments := json.RawMessage(text)
	if err := json.Unmarshal(arguments, new(json.RawMessage)); err != nil {
		return nil, misuse("control.not-json", "cause", err)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(arguments), []byte("{")) {
		return nil, misuse("control.not-an-object")
	}
	return arguments, nil
}

func (a *app) printResult(result gjson.Result) {
	content := result.Get("content").Array()
	for _, item := range content {
		if text := item.Get("text"); text.Exists() {
			a.out.block("", text.Str)
		} else if text := item.Get("resource.text"); text.Exists() {
			a.out.block("", text.Str)
		} else {
			a.out.printf("%s\n", dim(describeContent(item)))
		}
	}
	if structured := result.Get("structuredContent"); len(content) == 0 && structured.Exists() {
		a.out.block("", structured.Get("@pretty").Raw)
	}
}

// describeContent stands in for what a terminal cannot show.
func describeContent(item gjson.Result) string {
	var facts []string
	for _, key := range []string{"type", "uri", "resource.uri", "mimeType", "resource.mimeType"} {
		if fact := item.Get(key).Str; fact != "" {
			facts = append(facts, fact)
		}
	}
	if encoded := item.Get("data").Str + item.Get("resource.blob").Str; encoded != "" {
		facts = append(facts, humanize.Bytes(uint64(len(encoded))*3/4))
	}
	return tr("control.not-text", "facts", facts)
}
