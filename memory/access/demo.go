package access

import (
	"context"
	"errors"

	"stale/memory"
)

const (
	DemoSlug     = "demo"
	BakerySlug   = "demo-bakery"
	bakeryName   = "Millrace Bakery"
	demoName     = "Harbor & Pine"
	demoReviewer = "reviewer@harborandpine.example"
	demoPurpose  = "demo key"
)

type Demo struct {
	// Reviewer is an admin who has no password.
	Reviewer memory.Caller
	// Key belongs to a vouching agent.
	Key       string
	SignInURL string
}

// Demo makes what the demo lacks, so a second call adds nothing to the ledger and returns the same key.
// Each call gives a new sign-in link.
func (s *Service) Demo(ctx context.Context, agent string) (Demo, error) {
	workspace, sealedKey, err := s.demoWorkspace(ctx, DemoSlug, demoName)
	if err != nil {
		return Demo{}, err
	}
	var demo Demo
	demo.Reviewer, err = s.seatDemoReviewer(ctx, workspace)
	if err != nil {
		return Demo{}, err
	}
	demo.Key, err = s.demoKey(ctx, demo.Reviewer, agent, sealedKey)
	if err != nil {
		return Demo{}, err
	}
	demo.SignInURL, err = s.issueLink(ctx, Link{Kind: DemoLink, Workspace: workspace}, PrintedLinkLifetime)
	return demo, err
}

// DemoBakery returns the demo's reviewer in its second workspace, which it makes if need be.
func (s *Service) DemoBakery(ctx context.Context) (memory.Caller, error) {
	workspace, _, err := s.demoWorkspace(ctx, BakerySlug, bakeryName)
	if err != nil {
		return memory.Caller{}, err
	}
	return s.seatDemoReviewer(ctx, workspace)
}

func (s *Service) seatDemoReviewer(ctx context.Context, workspace Workspace) (memory.Caller, error) {
	err := s.store.AddUser(ctx, User{ID: memory.NewID("u"), Email: demoReviewer, Demo: true})
	if err != nil && !errors.Is(err, ErrTaken) {
		return memory.Caller{}, err
	}
	reviewer, err := s.store.DemoUser(ctx)
	if err != nil {
		return memory.Caller{}, err
	}
	err = s.record(ctx, workspace.caller(memory.Operator()), func(ctx context.Context) (memory.LoggedChange, error) {
		return s.place(ctx, workspace.ID, reviewer, false, memory.Admin)
	})
	return workspace.caller(reviewer.actor(memory.Admin)), err
}

func (s *Service) demoWorkspace(
	ctx context.Context, slug, name string,
) (workspace Workspace, sealedKey []byte, err error) {
	err = s.store.InTransaction(ctx, func(ctx context.Context) error {
		workspace = Workspace{ID: memory.NewID("ws"), Slug: slug, Name: name}
		switch err := s.store.ClaimWorkspace(ctx, workspace); {
		case err == nil:
			return s.store.SaveDemo(ctx, workspace.ID, nil)
		case !errors.Is(err, ErrTaken):
			return err
		}
		workspace, err = s.store.WorkspaceWithSlug(ctx, slug)
		if err != nil {
			return err
		}
		sealedKey, err = s.store.DemoKey(ctx, workspace.ID)
		return refuseAs(
			err, ErrNoRecord,
			memory.Errorf(
				memory.Conflict,
				"A workspace called %s exists, and the demo did not make it. Run the demo with another --data folder.",
				slug,
			),
		)
	})
	return workspace, sealedKey, err
}

// demoKey returns the demo's key. It issues a new one if the old was revoked, or was sealed with another secret key.
func (s *Service) demoKey(ctx context.Context, reviewer memory.Caller, agent string, sealed []byte) (string, error) {
	if key, err := s.Unseal(demoPurpose, sealed); err == nil {
		bearer, err := s.store.KeyWithHash(ctx, hashOf(key))
		if err != nil || bearer.Works(s.Now()) && bearer.Agent == agent {
			return key, err
		}
	}
	created, err := s.IssueKey(ctx, reviewer, NewKey{Agent: agent, Role: memory.Member, Vouch: new(true)})
	if err != nil {
		return "", err
	}
	sealed, err = s.Seal(demoPurpose, created.Secret)
	if err != nil {
		return "", err
	}
	return created.Secret, s.store.SaveDemo(ctx, reviewer.WorkspaceID, sealed)
}

// SignInToDemo uses up the demo's link.
func (s *Service) SignInToDemo(ctx context.Context, token string, client Client) (SignedIn, error) {
	link, err := s.Link(ctx, DemoLink, token)
	if err != nil {
		return SignedIn{}, err
	}
	reviewer, err := s.store.DemoUser(ctx)
	if err != nil {
		return SignedIn{}, err
	}
	if err := s.useUp(ctx, link); err != nil {
		return SignedIn{}, err
	}
	return s.startSession(ctx, reviewer, ByDemoLink, client)
}
