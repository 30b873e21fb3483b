package proxy

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stale/handlers/client"
)

// Stale knows a server's resources and prompts as these tools of that server, so an admin describes them like any other.
const (
	listResources = "resources.list"
	readResource  = "resources.read"
	getPrompt     = "prompts.get"
)

// catalogue is what a server offers at one moment, by the names and addresses that the proxy's clients use.
type catalogue struct {
	tools     map[string]*sdk.Tool
	prompts   map[string]*sdk.Prompt
	resources map[string]*sdk.Resource
	templates map[string]*sdk.ResourceTemplate
	// hasResources is true even of a server that lists none, since its tools may link to some.
	hasResources bool
	forStale     []client.Tool
}

func (u *upstream) qualified(name string) string { return u.name + separator + name }

// refreshCatalogue reads the server's lists, and offers what has changed in them to the proxy's clients.
func (u *upstream) refreshCatalogue(ctx context.Context, session *sdk.ClientSession) error {
	ctx, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	offers := cmp.Or(session.InitializeResult().Capabilities, &sdk.ServerCapabilities{})
	fresh := &catalogue{tools: map[string]*sdk.Tool{}, hasResources: offers.Resources != nil}
	if offers.Tools != nil {
		if err := u.listTools(ctx, session, fresh); err != nil {
			return err
		}
	}
	if offers.Prompts != nil {
		fresh.prompts = collect(u, session.Prompts(ctx, nil), func(prompt *sdk.Prompt) string {
			prompt.Name = u.qualified(prompt.Name)
			return prompt.Name
		})
		u.addRead(fresh, getPrompt, "Get one of the server's prompts.")
	}
	if fresh.hasResources {
		fresh.resources = collect(u, session.Resources(ctx, nil), func(r *sdk.Resource) string { return r.URI })
		fresh.templates = collect(
			u, session.ResourceTemplates(ctx, nil), func(t *sdk.ResourceTemplate) string { return t.URITemplate },
		)
		u.addRead(fresh, listResources, "List the server's resources.")
		u.addRead(fresh, readResource, "Read one of the server's resources.")
	}

	old := u.catalogue.Swap(fresh)
	server := u.proxy.server
	offer(u, old.tools, fresh.tools, server.AddTool, server.RemoveTools)
	offer(u, old.prompts, fresh.prompts, server.AddPrompt, server.RemovePrompts)
	offer(u, old.resources, fresh.resources, server.AddResource, server.RemoveResources)
	offer(u, old.templates, fresh.templates, server.AddResourceTemplate, server.RemoveResourceTemplates)
	return nil
}

func (u *upstream) addRead(c *catalogue, name, description string) {
	c.forStale = append(c.forStale, client.Tool{Name: u.qualified(name), Description: description, ReadOnly: true})
}

// sentTool is the part of a tool that is passed on exactly as the server wrote it.
type sentTool struct {
	Name         string         `json:"name"`
	InputSchema  jsontext.Value `json:"inputSchema"`
	OutputSchema jsontext.Value `json:"outputSchema"`
}

func (u *upstream) listTools(ctx context.Context, session *sdk.ClientSession, into *catalogue) error {
	params := &sdk.ListToolsParams{}
	for {
		captured := &capture{}
		page, err := session.ListTools(captured.into(ctx), params)
		if err != nil {
			return err
		}
		var sent struct {
			Tools []sentTool `json:"tools"`
		}
		response := captured.response.Load()
		if response == nil || json.Unmarshal(response.Result, &sent, lenient) != nil {
			return errors.New("its list of tools cannot be read")
		}
		byName := map[string]sentTool{}
		for _, tool := range sent.Tools {
			byName[tool.Name] = tool
		}
		for _, tool := range page.Tools {
			u.addTool(into, *tool, byName[tool.Name])
		}
		if page.NextCursor == "" {
			return nil
		}
		params.Cursor = page.NextCursor
	}
}

func (u *upstream) addTool(into *catalogue, tool sdk.Tool, sent sentTool) {
	if slices.Contains([]string{listResources, readResource, getPrompt}, tool.Name) {
		u.log.Warn("a tool is left out, since the proxy has a use for its name", "tool", tool.Name)
		return
	}
	tool.Name = u.qualified(tool.Name)
	if into.tools[tool.Name] != nil {
		return
	}
	tool.InputSchema = stdjson.RawMessage(sent.InputSchema)
	if tool.OutputSchema != nil {
		tool.OutputSchema = stdjson.RawMessage(sent.OutputSchema)
	}
	into.tools[tool.Name] = &tool
	into.forStale = append(into.forStale, client.Tool{
		Name: tool.Name, Description: tool.Description, InputSchema: sent.InputSchema,
		ReadOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
	})
}

// collect keeps what it could read of a list. Many servers that declare resources fail to list templates.
func collect[T any](u *upstream, list iter.Seq2[*T, error], keyOf func(*T) string) map[string]*T {
	items := map[string]*T{}
	for item, err := range list {
		if err != nil {
			u.log.Debug("a list could not be read", "cause", u.withoutURL(err))
			break
		}
		if item != nil {
			items[keyOf(item)] = item
		}
	}
	return items
}

// offer touches only what differs, since the SDK tells every client of each change.
func offer[T, Handler any](u *upstream, old, fresh map[string]*T, add func(*T, Handler), remove func(...string)) {
	remove(slices.DeleteFunc(slices.Collect(maps.Keys(old)), func(key string) bool { return fresh[key] != nil })...)
	for key, item := range fresh {
		if reflect.DeepEqual(old[key], item) {
			continue
		}
		if fault := tryToAdd(add, item); fault != nil {
			u.log.Warn("an entry is left out, since it is not valid MCP", "entry", key, "cause", fault)
			remove(key)
		}
	}
}

// tryToAdd returns what the SDK panics with when it refuses a schema or an address.
func tryToAdd[T, Handler any](add func(*T, Handler), item *T) (fault any) {
	defer func() { fault = recover() }()
	var noHandler Handler
	add(item, noHandler)
	return nil
}
