package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"stale/handlers/auth"
	"stale/memory/access"
	"stale/memory/ingest/files"
	"stale/memory/meaning"
)

// doctorCommand takes serve's flags, to judge the very settings that serve would get.
type doctorCommand struct {
	Serve serveCommand `embed:""`
}

// diagnosis prints each finding as it is made. A note does not stop Stale from serving, and a fault does, or endangers its data.
type diagnosis struct {
	terminal console
	faults   int
}

func (c *diagnosis) say(mark, subject, format string, args ...any) {
	const indent = "\n                       "
	c.terminal.printf("%-5s %-16s %s\n", mark, subject, strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", indent))
}

func (c *diagnosis) ok(subject, format string, args ...any) { c.say("ok", subject, format, args...) }
func (c *diagnosis) note(subject, format string, args ...any) {
	c.say("note", subject, format, args...)
}

func (c *diagnosis) fault(subject, format string, args ...any) {
	c.faults++
	c.say("FAULT", subject, format, args...)
}

func (d *doctorCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	c := &diagnosis{terminal: terminal}
	terminal.printf("%s\n", thisBuild())
	if g.DatabaseURL == "" || g.FalkorDBURL == "" || g.SecretKey == "" {
		c.dataFolder(g)
	}
	// If there is no secret key yet, access.New makes a random one. Like the one that serve would make, it decrypts nothing.
	keys := access.New(nil, nil, access.Options{Secret: c.secret(g)})
	c.postgres(ctx, g, keys)
	c.falkor(ctx, g)
	c.addresses(ctx, &d.Serve, keys)
	c.mail(ctx, d.Serve.Mail)
	c.localModels(d.Serve.Models.localFolder())
	c.readers(ctx, d.Serve.Models)
	if c.faults > 0 {
		return fmt.Errorf("faults to fix: %d", c.faults)
	}
	return nil
}

func (c *diagnosis) dataFolder(g *Globals) {
	const subject, lowSpace = "Data folder", 1 << 30
	nearest := g.Data
	info, err := os.Stat(nearest)
	for errors.Is(err, fs.ErrNotExist) {
		nearest = filepath.Dir(nearest)
		info, err = os.Stat(nearest)
	}
	var free uint64
	if err == nil {
		free, err = freeSpace(nearest)
	}
	if err == nil {
		err = unix.Access(nearest, unix.W_OK)
	}
	switch {
	case err != nil:
		c.fault(subject, "%s cannot be written (%v). Run Stale as its owner, or choose another with --data.", nearest, err)
	case !info.IsDir():
		c.fault(subject, "%s is not a folder. Choose another with --data.", nearest)
	case free < fullSpace && (g.DatabaseURL == "" || g.FalkorDBURL == ""):
		c.fault(subject, "%s is full, with %s free, so the stores cannot write. Make room.", nearest, humanize.IBytes(free))
	case free < lowSpace:
		c.note(
			subject, "%s has only %s free, and writes fail once the disk is full. Make room.", nearest,
			humanize.IBytes(free),
		)
	case nearest != g.Data:
		c.note(
			subject, "%s does not exist, and the first start will create it. If you have data already, check --data.",
			g.Data,
		)
	default:
		c.ok(subject, "%s, with %s free", g.Data, humanize.IBytes(free))
	}
}

func (c *diagnosis) secret(g *Globals) []byte {
	const subject = "Secret key"
	file := filepath.Join(g.Data, access.SecretFile)
	info, missing := os.Stat(file)
	if g.SecretKey == "" && missing != nil {
		c.note(
			subject,
			"There is none yet, and the first start will make one. Servers that share a database need the same STALE_SECRET_KEY.",
		)
		return nil
	}
	secret, err := access.LoadSecret(g.SecretKey, g.Data)
	switch {
	case err != nil:
		c.fault(subject, "%v", err)
	case g.SecretKey != "":
		c.ok(subject, "given")
	case info.Mode().Perm()&0o077 != 0:
		c.fault(subject, "%s is open to other users. Run chmod 600 on it.", file)
	default:
		c.ok(subject, "%s", file)
	}
	return secret
}

// checkAddress checks that an address is free. It returns the address resolved, or loopback if it cannot be resolved.
func (c *diagnosis) checkAddress(ctx context.Context, subject, address, flag string) *net.TCPAddr {
	listener, err := listen(ctx, address, flag)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		c.note(subject, "%s is in use. Unless that is this Stale, choose another address with %s.", address, flag)
	case err != nil:
		c.fault(subject, "%v", err)
	default:
		_ = listener.Close()
		c.ok(subject, "%s is free", address)
	}
	if resolved, err := net.ResolveTCPAddr("tcp", address); err == nil {
		return resolved
	}
	return &net.TCPAddr{IP: net.IPv6loopback}
}

func (c *diagnosis) addresses(ctx context.Context, serve *serveCommand, keys *access.Service) {
	if serve.MetricsListen != "" &&
		!c.checkAddress(ctx, "Metrics", serve.MetricsListen, "--metrics-listen").IP.IsLoopback() {
		c.note("Metrics", "Other machines can read them, with no sign-in. Let only Prometheus reach that port.")
	}
	listening := c.checkAddress(ctx, "Listen", serve.Listen, "--listen")
	baseURL, err := serve.baseURL(listening)
	secure := strings.HasPrefix(baseURL, "https:")
	switch {
	case err != nil:
		c.fault("Base URL", "%v", err)
	case !secure && !listening.IP.IsLoopback():
		c.note(
			"Base URL",
			"Other machines can connect, and passwords and keys would travel in the clear. Put a TLS proxy in front, and give its address as --base-url.",
		)
	case secure && len(serve.SignIn.TrustedProxy) == 0:
		c.note("Base URL", "Everyone behind the proxy shares one network's limits. Name the proxy with --trusted-proxy.")
	default:
		c.ok("Base URL", "%s", baseURL)
	}
	if _, err := auth.New(keys, nil, nil, serve.SignIn.options(baseURL, nil)); err != nil {
		c.fault("Sign-in", "%v", err)
	} else {
		c.ok("Sign-in", "the settings are whole; no provider was called")
	}
}

func (c *diagnosis) localModels(given string) {
	const subject = "Local models"
	cache, _ := meaning.CacheFolder() // With no cache there is nothing to open, which is noted below.
	folder := cmp.Or(given, cache)
	switch _, err := meaning.Open(folder); {
	case given == noLocalModels:
		c.note(subject, "They are turned off, so Stale runs on words alone.")
	case err == nil:
		c.ok(subject, "%s", folder)
	case given == "":
		c.note(subject, "They are not in the cache. The next start downloads them, or else runs on words alone.")
	default:
		c.fault(subject, "%v", err)
	}
}

func (c *diagnosis) readers(ctx context.Context, models ModelFlags) {
	_, reader, err := models.Readers()
	if err != nil {
		c.fault("Models", "%v", err)
		return
	}
	c.ok("Models", "the settings are whole; no model was called")
	if reader.Vision != nil {
		return
	}
	if err := files.CheckTesseract(ctx, reader.Languages); err != nil {
		c.note("Pictures", "%v", err)
	} else {
		c.ok("Pictures", "Tesseract reads %s", reader.Languages)
	}
}
