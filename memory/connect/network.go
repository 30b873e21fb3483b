package connect

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"syscall"
	"time"

	"stale/memory/lists"
)

const (
	dialTimeout    = 10 * time.Second
	requestTimeout = 2 * time.Minute
)

// Network reaches addresses that admins type. It keeps them out of the server's own network,
// apart from the ranges that the operator allows.
type Network struct {
	allowed   []netip.Prefix
	transport *http.Transport
}

func NewNetwork(allowed ...netip.Prefix) *Network {
	n := &Network{allowed: allowed}
	// There is no proxy, which would hide the address that is really reached.
	n.transport = &http.Transport{
		DialContext: n.DialContext, ForceAttemptHTTP2: true, TLSHandshakeTimeout: dialTimeout,
		ResponseHeaderTimeout: requestTimeout / 2, IdleConnTimeout: time.Minute, MaxIdleConns: 100,
	}
	return n
}

// AddressError refuses an address inside the server's own network.
type AddressError struct{ Address netip.Addr }

func (e *AddressError) Error() string {
	return fmt.Sprintf("%s is not a public address. Whoever runs Stale can allow it with --allow-network.", e.Address)
}

// DialContext checks each address as it is dialled, so that a name cannot pass a check and then lead elsewhere.
func (n *Network) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(resolved)
		if err == nil && !n.Allows(target.Addr()) {
			return &AddressError{Address: target.Addr()}
		}
		return err
	}}
	return dialer.DialContext(ctx, network, address)
}

// Client follows no redirect. API is the way to send credentials.
func (n *Network) Client() *http.Client {
	return &http.Client{
		Transport: n.transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

var (
	// special holds the ranges, other than the private ones, that are not the public internet or that wrap another address.
	special = prefixes(
		"0.0.0.0/8", "100.64.0.0/10", "168.63.129.16/32", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24",
		"198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4", "2001::/23", "2001:db8::/32", "2002::/16",
		"3fff::/20",
	)
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// translated addresses end in the IPv4 address that a NAT64 gateway will reach.
	translated = netip.MustParsePrefix("64:ff9b::/96")
)

func prefixes(texts ...string) []netip.Prefix {
	return lists.Map(texts, netip.MustParsePrefix)
}

// Allows reports whether the address is public, or in a range that the operator allows.
func (n *Network) Allows(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if translated.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	holds := func(prefix netip.Prefix) bool { return prefix.Contains(address) }
	public := address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(special, holds)
	return public || slices.ContainsFunc(n.allowed, holds)
}
