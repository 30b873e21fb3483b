package auth

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"stale/memory"
)

// addressExtractor believes X-Forwarded-For only as far back as it was written by the proxies listed.
func addressExtractor(proxies []string) (echo.IPExtractor, error) {
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range proxies {
		cidr := strings.TrimSpace(proxy)
		if ip, err := netip.ParseAddr(cidr); err == nil {
			cidr = netip.PrefixFrom(ip, ip.BitLen()).String()
		}
		_, network, err := net.ParseCIDR(cidr)
		if err != nil {
			return nil, fmt.Errorf("the trusted proxy %q is neither an IP address nor a range such as 10.0.0.0/8", proxy)
		}
		trust = append(trust, echo.TrustIPRange(network))
	}
	return echo.ExtractIPFromXFFHeader(trust...), nil
}

// ClientAddress is the router's IPExtractor. The scheme and the host always come from the base URL, never from a header.
func (h *Handlers) ClientAddress(r *http.Request) string { return h.address(r) }

// Credential returns the key or session cookie that a request presents, unchecked. It is empty if there is none.
func (h *Handlers) Credential(r *http.Request) string {
	if header := r.Header.Get(echo.HeaderAuthorization); header != "" && strings.HasPrefix(r.URL.Path, "/api/") {
		_, key, _ := strings.Cut(header, " ")
		return strings.TrimSpace(key)
	}
	if cookie, err := r.Cookie(h.cookies.session.name); err == nil {
		return cookie.Value
	}
	return ""
}

// KnownHost refuses a request on a loopback address under an unknown name, which is how a web
// page reaches a local server by rebinding its own name to 127.0.0.1.
func (h *Handlers) KnownHost(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		local, _ := c.Request().Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		host := strings.ToLower((&url.URL{Host: c.Request().Host}).Hostname())
		known := host == "" || host == "localhost" || host == h.host || net.ParseIP(host) != nil
		if local != nil && local.IP.IsLoopback() && !known {
			return memory.Errorf(
				memory.Forbidden,
				"Stale does not answer to the name %.80q. If that is its address, start it with --base-url.", host,
			)
		}
		return next(c)
	}
}
