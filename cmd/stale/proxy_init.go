package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/mcp"
	"stale/handlers/proxy"
)

type proxyInitCommand struct {
	File string `arg:"" default:".mcp.json" type:"path" help:"The host's configuration; ${default} by default."`
}

const (
	serversMember = "mcpServers"
	// proxyEntry is the proxy's name in the host's configuration.
	proxyEntry = "stale"
)

// Run moves the host's servers to a file of their own, and leaves the host with the proxy in their place. Running it
// again moves any that were added since.
func (c *proxyInitCommand) Run(parent *proxyCommand, terminal console) error {
	serversFile := strings.TrimSuffix(c.File, ".json") + ".stale.json"
	original, err := os.ReadFile(c.File)
	if err != nil {
		return fmt.Errorf("%w; name the file in which your MCP host lists its servers", err)
	}
	host, err := parseServerList(original)
	if err != nil {
		return fmt.Errorf("%s was left as it is, since it cannot be read: %w", c.File, err)
	}
	behind, err := readServerList(serversFile)
	if err != nil {
		return fmt.Errorf("%s was left as it is, since %s cannot be read: %w", c.File, serversFile, err)
	}
	moved, err := moveServers(host, behind)
	if err != nil {
		return fmt.Errorf("%s was left as it is: %w", c.File, err)
	}
	if len(moved) == 0 {
		terminal.printf("%s has no server that is not behind the proxy.\n", c.File)
		return nil
	}
	if err := addProxyEntry(host, serversFile, parent.URL); err != nil {
		return err
	}

	// The host's file is written last, so that a failure leaves it working.
	copyFile, err := keepCopy(c.File, original)
	if err != nil {
		return err
	}
	if err := behind.write(serversFile); err != nil {
		return err
	}
	if err := host.write(c.File); err != nil {
		return err
	}
	terminal.printf("Moved %s behind the proxy, into %s.\n", strings.Join(moved, ", "), serversFile)
	terminal.printf("The old configuration is kept as %s.\n", copyFile)
	terminal.notef(
		"Start the host with STALE_URL and %s in its environment. If it passes on none, add them to the \"env\" of %q.\n",
		keyVariable, proxyEntry,
	)
	return nil
}

// serverList is a file with mcpServers, and whatever else it holds.
type serverList struct{ file, servers jsonObject }

func readServerList(path string) (*serverList, error) {
	content, err := os.ReadFile(path) //nolint:gosec // The operator names the file.
	if errors.Is(err, fs.ErrNotExist) {
		return &serverList{}, nil
	}
	if err != nil {
		return nil, err
	}
	return parseServerList(content)
}

func parseServerList(content []byte) (*serverList, error) {
	var list serverList
	if err := proxy.DecodeFile(content, &list.file); err != nil {
		return nil, err
	}
	if list.file.find(serversMember) < 0 {
		return nil, errors.New(`it has no "mcpServers"`)
	}
	return &list, list.file.get(serversMember, &list.servers)
}

// write makes a new file private, since it may hold credentials.
func (l *serverList) write(path string) error {
	if err := l.file.set(serversMember, l.servers); err != nil {
		return err
	}
	content, err := json.Marshal(l.file, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return replaceFile(path, append(content, '\n'), 0o600)
}

// notInName matches each run of characters that the proxy's names have one underscore for.
var notInName = regexp.MustCompile(`[^A-Za-z0-9-]+`)

// moveServers leaves the host only the proxy. It drops Stale's own server, whose tools the proxy offers in the run.
func moveServers(host, behind *serverList) (moved []string, err error) {
	var kept jsonObject
	for _, entry := range host.servers {
		var server proxy.Server
		if err := json.Unmarshal(entry.value, &server); err != nil {
			return nil, fmt.Errorf("the server %q cannot be read: %w", entry.name, err)
		}
		name := strings.Trim(notInName.ReplaceAllString(entry.name, "_"), "_")
		switch {
		case entry.name == proxyEntry && slices.Contains(server.Args, "proxy"):
			kept = append(kept, entry)
		case isStaleServer(server):
		case behind.servers.find(name) >= 0:
			return nil, fmt.Errorf("a server called %q is already behind the proxy; rename or remove one of the two", name)
		default:
			if err := server.Check(name); err != nil {
				return nil, fmt.Errorf("the server %q cannot be put behind the proxy: %w", entry.name, err)
			}
			behind.servers = append(behind.servers, jsonMember{name, entry.value})
			moved = append(moved, name)
		}
	}
	host.servers = kept
	return moved, nil
}

// isStaleServer looks at the key as well as the path, since other servers use that path too.
func isStaleServer(server proxy.Server) bool {
	return strings.HasSuffix(server.URL, mcp.Path) && staleKey.MatchString(server.Headers["Authorization"])
}

var staleKey = regexp.MustCompile(`^Bearer (sk_[a-z2-7]{40}|\$\{(env:)?` + keyVariable + `\})$`)

// addProxyEntry writes no key, since the file is often shared.
func addProxyEntry(host *serverList, serversFile, address string) error {
	if host.servers.find(proxyEntry) >= 0 {
		return nil
	}
	// A desktop host has a short PATH, and may start the command in any folder.
	program, err := os.Executable()
	if err != nil {
		return err
	}
	entry := proxy.Server{Command: program, Args: []string{"proxy", "--config", serversFile}}
	if address != "" {
		entry.Env = map[string]string{"STALE_URL": address}
	}
	return host.servers.set(proxyEntry, entry)
}

// keepCopy never replaces an earlier copy.
func keepCopy(path string, content []byte) (string, error) {
	for n := 1; ; n++ {
		name := path + ".before-stale"
		if n > 1 {
			name = fmt.Sprint(name, "-", n)
		}
		if _, err := os.Lstat(name); err != nil {
			return name, replaceFile(name, content, 0o600)
		}
	}
}
