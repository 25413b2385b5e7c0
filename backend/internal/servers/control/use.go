package control

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/mcp/gateway"
	"mcpool/backend/internal/servers/session"
	"mcpool/backend/message"
)

func (c *Servers) borrow(t target, outlast bool) (*session.Attachment, error) {
	if t.Err != nil {
		return nil, c.hub.Starter.Refusal(t.Server, t.Err)
	}
	return c.hub.Borrow(t.Server, t.session, outlast)
}

// CallTool makes one call, as an agent would.
func (c *Servers) CallTool(ctx context.Context, request api.CallToolRequest) (api.CallToolResult, error) {
	t, err := c.find(request.ServerRef)
	if err != nil {
		return api.CallToolResult{}, err
	}
	if request.AsAgents {
		t = t.asRun()
	}
	// The window makes one call after another, and the second may need the state of the first.
	a, err := c.borrow(t, request.AsAgents)
	if err != nil {
		return api.CallToolResult{}, err
	}
	defer a.Close()
	result, err := gateway.CallTool(ctx, a, request.Tool, request.Arguments)
	return api.CallToolResult{Result: result}, err
}

// Catalog returns what a server offers. It starts the server only where that is unknown and the request allows it.
func (c *Servers) Catalog(ctx context.Context, request api.CatalogRequest) (api.Catalog, error) {
	t, err := c.find(request.ServerRef)
	if err != nil {
		return api.Catalog{}, err
	}
	offered := c.offeredBy(t)
	if t = t.asRun(); request.Connect && (offered == nil || t.Err == nil && c.hub.Resolver.LastCatalogOutdated(t.Server)) {
		a, err := c.borrow(t, false)
		if err != nil {
			return api.Catalog{}, err
		}
		defer a.Close()
		if err := c.bringUp(ctx, a.SessionID(), t.Server); err != nil {
			return api.Catalog{}, err
		}
		offered = c.hub.Resolver.LastCatalog(t.Server)
	}
	if offered == nil {
		return describe(&catalog.Catalog{}, nil), nil
	}
	described := describe(offered, c.hub.Policy.Withheld(session.PolicyName(t.Server, ""), offered, c.hub.WithholdsChanged(t.Server)))
	described.Known = true
	return described, nil
}

// offeredBy prefers what the named session's own process offers now.
func (c *Servers) offeredBy(t target) *catalog.Catalog {
	if running := c.hub.Pool.Inspect(t.Key).Process; running != nil {
		return running.Catalog()
	}
	if catalogs := c.hub.Catalogs(t.snap, t.Server); len(catalogs) > 0 {
		return catalogs[len(catalogs)-1]
	}
	return nil
}

func describe(offered *catalog.Catalog, withheld map[string]message.Message) api.Catalog {
	described := api.Catalog{
		Instructions: offered.Instructions, Tools: []api.Tool{},
		Prompts: raw(offered.Prompts), Resources: raw(offered.Resources), ResourceTemplates: raw(offered.Templates),
	}
	for _, tool := range offered.Tools {
		described.Tools = append(described.Tools, api.Tool{
			Name: tool.Name, Description: gjson.GetBytes(tool.JSON, "description").String(), Definition: tool.JSON,
			Withheld: withheld[tool.Name], ContextTokens: catalog.EstimateTokens(tool),
		})
	}
	for _, name := range slices.Sorted(maps.Keys(offered.Faulty)) {
		described.Tools = append(described.Tools, api.Tool{Name: name, Definition: json.RawMessage("{}"), Withheld: message.New("mcp.faulty-tool", "cause", offered.Faulty[name])})
	}
	return described
}

func raw(items []catalog.Item) []json.RawMessage {
	definitions := make([]json.RawMessage, len(items))
	for i, item := range items {
		definitions[i] = item.JSON
	}
	return definitions
}
