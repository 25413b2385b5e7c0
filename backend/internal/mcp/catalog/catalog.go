// Package catalog holds what servers offer, in their own JSON, so that it can be listed while they are not running.
package catalog

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"sync"
)

// Item is one tool, prompt, resource or resource template.
type Item struct {
	// Name is the item's name, URI or URI template.
	Name string
	JSON json.RawMessage
}

// Catalog is all that one server offers. It is never changed once it has been handed on.
type Catalog struct {
	// Protocol is the revision that was spoken.
	Protocol     string
	Instructions string
	// Info and Capabilities are the server's serverInfo and capabilities.
	Info, Capabilities json.RawMessage

	Tools, Prompts, Resources, Templates []Item
	// Faulty says, for each tool whose definition is beyond mending, what is wrong. These are not among Tools.
	Faulty map[string]string

	derived sync.Map // see Memo
}

// Kind is one of a catalog's lists.
type Kind int

// The lists of a catalog.
const (
	Tools Kind = iota
	Prompts
	Resources
	Templates
	// Kinds counts them, to range over.
	Kinds
)

// Wire is how MCP speaks of one Kind.
type Wire struct {
	// Method lists it, and Field holds the list in the result.
	Method, Field string
	// Key is the member that names an item.
	Key string
	// Capability declares it.
	Capability string
}

// Wire returns the kind's names in MCP.
func (k Kind) Wire() Wire {
	return [Kinds]Wire{
		Tools:     {"tools/list", "tools", "name", "tools"},
		Prompts:   {"prompts/list", "prompts", "name", "prompts"},
		Resources: {"resources/list", "resources", "uri", "resources"},
		Templates: {"resources/templates/list", "resourceTemplates", "uriTemplate", "resources"},
	}[k]
}

// Changed is the notification that announces a change.
func (w Wire) Changed() string { return "notifications/" + w.Capability + "/list_changed" }

// Filter is the member of subscriptions/listen that asks for that notification.
func (w Wire) Filter() string { return w.Capability + "ListChanged" }

func (c *Catalog) list(kind Kind) *[]Item {
	return [Kinds]*[]Item{&c.Tools, &c.Prompts, &c.Resources, &c.Templates}[kind]
}

// Items returns one list.
func (c *Catalog) Items(kind Kind) []Item { return *c.list(kind) }

// With returns a catalog in which one list is replaced.
func (c *Catalog) With(kind Kind, items []Item) *Catalog {
	changed := Catalog{
		Protocol: c.Protocol, Instructions: c.Instructions, Info: c.Info, Capabilities: c.Capabilities,
		Tools: c.Tools, Prompts: c.Prompts, Resources: c.Resources, Templates: c.Templates, Faulty: c.Faulty,
	}
	*changed.list(kind) = items
	return &changed
}

// Equal reports whether two catalogs have the same content.
func (c *Catalog) Equal(other *Catalog) bool {
	for kind := range Kinds {
		if !slices.EqualFunc(c.Items(kind), other.Items(kind), func(a, b Item) bool { return bytes.Equal(a.JSON, b.JSON) }) {
			return false
		}
	}
	return c.Protocol == other.Protocol && c.Instructions == other.Instructions && maps.Equal(c.Faulty, other.Faulty) &&
		bytes.Equal(c.Info, other.Info) && bytes.Equal(c.Capabilities, other.Capabilities)
}

// EstimateTokens guesses what an item costs in a model's context, at four bytes a token.
func EstimateTokens(item Item) int { return (len(item.JSON) + 3) / 4 }
