package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/message"
)

func toolsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "tools NAME [TOOL]",
		Short:             "tool.list",
		Long:              "tool.list-long",
		Example:           "  mcpool tools filesystem\n  mcpool tools filesystem read_text_file",
		Args:              takes("NAME", "[TOOL]"),
		ValidArgsFunction: a.completeTools,
		RunE: a.onServer(func(ctx context.Context, ref api.ServerRef, args []string) error {
			catalog, err := await(ctx, a, tr("tool.listing", "server", ref.Name), api.GetCatalog, api.CatalogRequest{ServerRef: ref, Connect: true})
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return a.report(catalog, func() { a.printCatalog(catalog) })
			}
			i := slices.IndexFunc(catalog.Tools, func(tool api.Tool) bool { return tool.Name == args[0] })
			if i < 0 {
				return &api.Error{Code: api.CodeNotFound, Message: message.New("tool.not-there", "server", ref.Name, "tool", args[0]), Fix: message.Text(seeTools(ref.Name))}
			}
			return a.report(catalog.Tools[i], func() { a.printTool(catalog.Tools[i]) })
		}),
	}
}

func seeTools(server string) string {
	return tr("tool.see-tools", "server", environ.ShellQuote(server))
}

func (a *app) printCatalog(catalog api.Catalog) {
	var rows [][]styled
	tokens := 0
	for _, tool := range catalog.Tools {
		if !tool.Withheld.IsZero() {
			rows = append(rows, []styled{dim(tool.Name), yellow(tr("tool.withheld", "reason", tool.Withheld))})
			continue
		}
		tokens += tool.ContextTokens
		rows = append(rows, []styled{cyan(tool.Name), plain(firstLine(tool.Description))})
	}
	a.out.printf("%s", bold(tr("tool.count-tools", "count", len(rows))))
	if tokens > 0 {
		a.out.printf("  %s", dim(tr("tool.context", "tokens", humanize.Comma(int64(tokens)))))
	}
	a.out.printf("\n")
	a.out.table("  ", rows)
	a.printItems(tr("tool.count-prompts", "count", len(catalog.Prompts)), "name", catalog.Prompts)
	a.printItems(tr("tool.count-resources", "count", len(catalog.Resources)), "uri", catalog.Resources)
	a.printItems(tr("tool.count-templates", "count", len(catalog.ResourceTemplates)), "uriTemplate", catalog.ResourceTemplates)
}

func (a *app) printItems(title, key string, items []json.RawMessage) {
	if len(items) == 0 {
		return
	}
	rows := make([][]styled, len(items))
	for i, item := range items {
		rows[i] = []styled{cyan(gjson.GetBytes(item, key).Str), plain(firstLine(gjson.GetBytes(item, "description").Str))}
	}
	a.out.printf("\n%s\n", bold(title))
	a.out.table("  ", rows)
}

func (a *app) printTool(tool api.Tool) {
	a.out.printf("%s\n", bold(tool.Name))
	a.out.block("  ", strings.TrimSpace(tool.Description))
	if !tool.Withheld.IsZero() {
		a.out.printf("  %s\n", yellow(tr("tool.withheld", "reason", tool.Withheld)))
	}
	schema := gjson.GetBytes(tool.Definition, "inputSchema")
	required := words(schema.Get("required"))
	for name, property := range schema.Get("properties").ForEach {
		need := dim(tr("tool.optional"))
		if slices.Contains(required, name.Str) {
			need = plain(tr("tool.required"))
		}
		kind := cmp.Or(strings.Join(words(property.Get("enum")), "|"), strings.Join(words(property.Get("type")), "|"), tr("cli.any-type"))
		a.out.printf("\n  %s  %s, %s\n", cyan(name.Str), kind, need)
		a.out.block("    ", strings.TrimSpace(property.Get("description").Str))
	}
}

// words reads a value, or an array of them, as text.
func words(value gjson.Result) (texts []string) {
	for _, item := range value.Array() {
		texts = append(texts, item.String())
	}
	return texts
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}
