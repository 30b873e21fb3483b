package proxy

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stale/handlers/client"
	"stale/memory"
)

// statelessSince is the version of MCP that did away with sessions.
const statelessSince = "2026-07-28"

// admissionSeconds is how long a revoked key can still list tools. Stale checks the key itself on every call.
const admissionSeconds = 60

// Handler serves clients that each bring their own key, at any path.
func (p *Proxy) Handler() http.Handler {
	server := func(*http.Request) *sdk.Server { return p.server }
	// The SDK's check of the host would refuse a reverse proxy on the same machine. It guards against web pages,
	// and those have no key.
	options := sdk.StreamableHTTPOptions{DisableLocalhostProtection: true, MaxRequestBodyBytes: memory.MaxBody}

	// Older clients need a session to cancel a call, and to hear of changed lists.
	options.SessionTimeout = 24 * time.Hour
	withSessions := sdk.NewStreamableHTTPHandler(server, &options)
	options.Stateless = true
	options.PropagateRequestCancellation = true
	stateless := sdk.NewStreamableHTTPHandler(server, &options)

	byVersion := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") >= statelessSince {
			stateless.ServeHTTP(w, r)
		} else {
			withSessions.ServeHTTP(w, r)
		}
	})
	requireKey := auth.RequireBearerToken(p.admit, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})
	return http.NewCrossOriginProtection().Handler(requireKey(byVersion))
}

// admit asks Stale about the key. The SDK keeps each session to the user that this returns.
func (p *Proxy) admit(ctx context.Context, key string, _ *http.Request) (*auth.TokenInfo, error) {
	now := time.Now().Unix()
	if known, ok := p.agents.Get(key); !ok || now-known.admittedAt.Load() >= admissionSeconds {
		err := p.options.Stale.WithKey(key).ReportTools(ctx, nil)
		if client.Refused(err, memory.Unauthenticated, memory.Forbidden) != nil {
			return nil, fmt.Errorf("%w: %w", auth.ErrInvalidToken, err)
		}
		if err != nil {
			return nil, p.uncheckable(err)
		}
		p.agentOf(key).admittedAt.Store(now)
	}
	digest := sha256.Sum256([]byte(key))
	return &auth.TokenInfo{UserID: hex.EncodeToString(digest[:])}, nil
}

func bearerKey(header http.Header) string {
	_, key, _ := strings.Cut(header.Get("Authorization"), " ")
	return strings.TrimSpace(key)
}
