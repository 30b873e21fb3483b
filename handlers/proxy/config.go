package proxy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Server is one entry of a host's mcpServers: a command to run, or a URL.
type Server struct {
	// Type is "sse" for the transport that came before streamable HTTP. Other values are not needed.
	Type     string `json:"type,omitzero"`
	Disabled bool   `json:"disabled,omitzero"`

	Command string            `json:"command,omitzero"`
	Args    []string          `json:"args,omitzero"`
	Env     map[string]string `json:"env,omitzero"`
	Cwd     string            `json:"cwd,omitzero"`

	URL     string            `json:"url,omitzero"`
	Headers map[string]string `json:"headers,omitzero"`
}

// Config is the file in which MCP hosts list their servers.
type Config struct {
	Servers map[string]Server `json:"mcpServers"`
}

// separator joins a server's name to a tool's. A server's name cannot hold it, so no two tools get the same name.
const separator = "__"

var (
	serverName = regexp.MustCompile(`^[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*$`)
	// An address may also start with a variable that has not been filled in yet.
	webAddress = regexp.MustCompile(`^(https?://|\$\{)`)
)

// ReadConfig reads a file, leaves out its disabled servers, and fills in each ${VARIABLE} from the environment.
func ReadConfig(path string) (Config, error) {
	content, err := os.ReadFile(path) //nolint:gosec // The operator names the file.
	if err != nil {
		return Config{}, err
	}
	var config Config
	if err := DecodeFile(content, &config); err != nil {
		return Config{}, fmt.Errorf("%s is not a JSON list of MCP servers: %w", path, err)
	}
	maps.DeleteFunc(config.Servers, func(_ string, server Server) bool { return server.Disabled })
	if len(config.Servers) == 0 {
		return Config{}, fmt.Errorf(`%s lists no server under "mcpServers"`, path)
	}
	for name, server := range config.Servers {
		err := errors.Join(server.expandVariables(), server.Check(name))
		if err != nil {
			return Config{}, fmt.Errorf("%s, server %q: %w", path, name, err)
		}
		config.Servers[name] = server
	}
	return config, nil
}

// DecodeFile reads a host's configuration. Some hosts allow more than JSON, so a mistake is named with its line.
func DecodeFile(content []byte, into any) error {
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	var whole jsontext.Value
	if mistake, ok := errors.AsType[*jsontext.SyntacticError](json.Unmarshal(content, &whole)); ok {
		line := 1 + bytes.Count(content[:min(int(mistake.ByteOffset), len(content))], []byte("\n"))
		return fmt.Errorf("line %d is not plain JSON, which has no comments or trailing commas: %w", line, mistake.Err)
	}
	return json.Unmarshal(content, into)
}

// Check says why the proxy could not use a server under this name.
func (s *Server) Check(name string) error {
	if !serverName.MatchString(name) {
		return errors.New("a name can hold only letters, digits, hyphens and single underscores between them")
	}
	if (s.Command == "") == (s.URL == "") {
		return errors.New(`give either "command" or "url"`)
	}
	if s.URL != "" && !webAddress.MatchString(s.URL) {
		return errors.New(`"url" must start with http:// or https://`)
	}
	return nil
}

// variable matches ${NAME}, ${env:NAME} and ${NAME:-default}, as hosts write them.
var variable = regexp.MustCompile(`\$\{(?:env:)?(\w+)(:-[^}]*)?\}`)

func (s *Server) expandVariables() error {
	var failure error
	expand := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(reference string) string {
			parts := variable.FindStringSubmatch(reference)
			value, err := valueOf(parts[1], parts[2])
			failure = cmp.Or(failure, err)
			return value
		})
	}
	s.Command = expand(s.Command)
	s.Cwd = expand(s.Cwd)
	s.URL = expand(s.URL)
	for i, arg := range s.Args {
		s.Args[i] = expand(arg)
	}
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for name, value := range values {
			values[name] = expand(value)
		}
	}
	return failure
}

func valueOf(name, fallback string) (string, error) {
	if strings.HasPrefix(name, "STALE_") {
		return "", fmt.Errorf("${%s} is Stale's own, and is given to no other server", name)
	}
	value, isSet := os.LookupEnv(name)
	if !isSet && fallback == "" {
		return "", fmt.Errorf("${%s} is not set in the proxy's environment", name)
	}
	return cmp.Or(value, strings.TrimPrefix(fallback, ":-")), nil
}

// inherited matches the variables that a command gets without asking. The rest may hold other servers' credentials.
var inherited = regexp.MustCompile(
	`^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_\w+|XDG_\w+|` +
		`(?i:https?_proxy|no_proxy)|SSL_CERT_FILE|SSL_CERT_DIR|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE)=`,
)

func (s *Server) environment() []string {
	variables := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !inherited.MatchString(entry) })
	for name, value := range s.Env {
		variables = append(variables, name+"="+value)
	}
	return variables
}
