package main

import (
	"context"
	"time"

	"stale/db/embedded"
	"stale/db/falkor"
	"stale/db/postgres"
	"stale/memory/access"
	"stale/memory/connect"
)

const storeTimeout = 10 * time.Second

// embeddedURL is empty unless the store is running.
func (c *diagnosis) embeddedURL(store string, found embedded.Inspection) string {
	for _, program := range found.Programs {
		switch {
		case program.Err != nil:
			c.fault(program.Name, "%v", program.Err)
		case program.Path == "":
			c.note(program.Name, "It is not installed, and the first start will fetch it.")
		default:
			c.ok(program.Name, "%s", program.Path)
		}
	}
	if found.URL == "" {
		c.note(
			store,
			"The embedded server is not running, so its data was not examined. To have it examined, run this beside stale serve.",
		)
	}
	return found.URL
}

func (c *diagnosis) postgres(ctx context.Context, g *Globals, keys *access.Service) {
	const subject = "Postgres"
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	url := g.DatabaseURL
	if url == "" {
		url = c.embeddedURL(subject, embedded.InspectPostgres(ctx, g.Data))
		if url == "" {
			return
		}
	}
	found, err := postgres.Inspect(ctx, url)
	switch {
	case found.Pooled:
		c.fault(
			subject,
			"A pooler shares its sessions between clients, which breaks Stale's locks. Put it in session mode, or connect to Postgres itself.",
		)
	case found.Full:
		c.fault(subject, "Its disk is full, so every write fails. Make room.")
	case err != nil:
		c.fault(subject, "%v\nCheck STALE_DATABASE_URL, and that the server is up.", err)
	case found.Encoding != "UTF8":
		c.fault(subject, "The database's encoding is %s. Create one with ENCODING 'UTF8'.", found.Encoding)
	case found.Pending > 0 && !found.MayCreate:
		c.fault(
			subject,
			"This user cannot create Stale's tables. Make it the database's owner, or grant it CREATE on the schema.",
		)
	case found.Applied == 0:
		c.note(subject, "%s answers, and is empty. The first start will create the tables.", found.Version)
	case found.Pending > 0:
		c.note(
			subject,
			"%s answers. The next start will apply %d migrations, so run stale backup with the old version first.",
			found.Version, found.Pending,
		)
	default:
		c.ok(subject, "%s answers, and its schema is current", found.Version)
	}
	if found.Version != "" && !found.Fsync {
		c.fault(subject, "fsync is off, so a crash could lose acknowledged changes. Turn it on in postgresql.conf.")
	}
	if found.Exposed {
		c.note(
			subject,
			"The connection crosses a network without TLS. Unless that network is private, add sslmode=verify-full to the URL.",
		)
	}
	if locked := connect.CountLocked(keys, found.Sealed); locked > 0 {
		c.fault(
			"Secret key",
			"It does not open the credentials of %d of %d integrations. Set STALE_SECRET_KEY to the key that sealed them, or enter them again under Settings.",
			locked,
			len(found.Sealed),
		)
	}
}

func (c *diagnosis) falkor(ctx context.Context, g *Globals) {
	const subject = "FalkorDB"
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	url := g.FalkorDBURL
	if url == "" {
		url = c.embeddedURL(subject, embedded.InspectFalkorDB(ctx, g.Data))
		if url == "" {
			return
		}
	}
	var shards []falkor.Shard
	graphs, err := falkor.Open(ctx, url)
	if err == nil {
		defer func() { _ = graphs.Close() }()
		shards, err = graphs.Shards(ctx)
	}
	if err != nil {
		c.fault(subject, "%v\nCheck STALE_FALKORDB_URL, and that the server is up and has the FalkorDB module.", err)
	}
	for _, shard := range shards {
		c.shard(shard)
	}
}

func (c *diagnosis) shard(shard falkor.Shard) {
	const subject, tested = "FalkorDB", falkor.TestedModule
	switch {
	case shard.Replica:
		c.fault(subject, "%s is a replica. Point STALE_FALKORDB_URL at the primary.", shard.Address)
	case shard.Full:
		c.fault(subject, "%s has reached its maxmemory, so writes fail. Raise that limit.", shard.Address)
	case shard.Module == 0:
		c.note(subject, "%s does not give its version, and Stale is tested with %s.", shard.Address, tested)
	case shard.Module.Major() != tested.Major():
		c.fault(
			subject, "%s runs %s, a major version that Stale has never been tried with. Use %s.", shard.Address,
			shard.Module, tested,
		)
	case shard.Evicts:
		c.note(
			subject,
			"%s deletes graphs when its memory is full, and Stale would keep rebuilding them. Set maxmemory-policy to noeviction.",
			shard.Address,
		)
	case shard.Module < tested:
		c.note(subject, "%s runs %s, and Stale is tested with %s. Upgrade it.", shard.Address, shard.Module, tested)
	default:
		c.ok(subject, "%s answers at %s", shard.Module, shard.Address)
	}
}
