package connect

import (
	"context"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/ingest/files"
	"stale/memory/lists"
)

const (
	// askTime is how long an admin's request waits for the service.
	askTime = 30 * time.Second
	// maxListed is how many places are looked through, and maxOffered how many one page offers.
	maxListed  = 20000
	maxOffered = 200
)

// askForAdmin calls the service while an admin waits. Any failure is a refusal that says why.
func askForAdmin[T any](
	ctx context.Context, s *Service, in *integration, call func(context.Context, Puller) (T, error),
) (result T, err error) {
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	puller, err := in.puller()
	if err == nil {
		result, err = recovering(func() (T, error) { return call(ctx, puller) })
	}
	if err != nil {
		s.options.Log.InfoContext(ctx, "a service could not be asked", "integration", in.ID, "cause", in.cause(err))
		return result, memory.Errorf(memory.Invalid, "%s", in.explain(err))
	}
	return result, nil
}

// Test checks the credentials, and says whose they are.
func (s *Service) Test(ctx context.Context, caller memory.Caller, ref Ref) (string, error) {
	in, err := s.find(ctx, caller, ref.ID, ref)
	if err != nil {
		return "", err
	}
	return askForAdmin(ctx, s, in, func(ctx context.Context, puller Puller) (string, error) {
		return puller.Test(ctx, s.session(in, nil))
	})
}

// listPlaces returns the first of the service's places that match, up to most.
func (s *Service) listPlaces(
	ctx context.Context, in *integration, most int, matches func(Place) bool,
) ([]Place, error) {
	return askForAdmin(ctx, s, in, func(ctx context.Context, puller Puller) (found []Place, err error) {
		session := s.session(in, nil)
		for cursor, seen := "", 0; ; {
			places, next, err := puller.Places(ctx, session, cursor)
			if err != nil {
				return nil, err
			}
			for _, place := range places {
				place = place.storable()
				if matches(place) && len(found) < most {
					found = append(found, place)
				}
			}
			seen += len(places)
			if next == "" || next == cursor || len(found) == most || seen >= maxListed {
				return found, nil
			}
			cursor = next
		}
	})
}

func (p Place) storable() Place {
	return Place{ID: p.ID, Name: memory.Storable(p.Name, maxName), URL: storableURL(p.URL)}
}

// searchPlaces has the service do the searching where it can, and otherwise looks through its list.
func (s *Service) searchPlaces(ctx context.Context, in *integration, query string, most int) (Choices, error) {
	searcher, searches := in.connector.(Searcher)
	if !searches {
		places, err := s.listPlaces(ctx, in, most, func(place Place) bool {
			return strings.Contains(strings.ToLower(place.Name), strings.ToLower(query))
		})
		return Choices{Places: places}, err
	}
	return askForAdmin(ctx, s, in, func(ctx context.Context, _ Puller) (Choices, error) {
		places, more, err := searcher.Search(ctx, s.session(in, nil), query)
		return Choices{Places: lists.Map(places, Place.storable), More: more}, err
	})
}

type PlacesQuery struct {
	ID    string `json:"id"`
	Query string `json:"query,omitzero"`
}

// Choices are places that are not followed yet. More says that a narrower search would show others.
type Choices struct {
	Places []Place
	More   bool
}

func (s *Service) Choices(ctx context.Context, caller memory.Caller, query PlacesQuery) (*Choices, error) {
	in, err := s.find(ctx, caller, query.ID, query)
	if err != nil {
		return nil, err
	}
	feeds, err := s.store.Feeds(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	choices, err := s.searchPlaces(ctx, in, strings.TrimSpace(query.Query), len(feeds)+maxOffered+1)
	choices.Places = slices.DeleteFunc(choices.Places, func(place Place) bool {
		return slices.ContainsFunc(feeds, func(feed Feed) bool { return feed.ID == place.ID })
	})
	if len(choices.Places) > maxOffered {
		choices.Places = choices.Places[:maxOffered]
		choices.More = true
	}
	return &choices, err
}

// findPlaces asks the service for places by id or name.
func (s *Service) findPlaces(ctx context.Context, in *integration, wanted []string) ([]Place, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	wanted = slices.Compact(slices.Sorted(slices.Values(wanted)))
	takeIfWanted := func(place Place) bool {
		before := len(wanted)
		wanted = slices.DeleteFunc(wanted, func(name string) bool { return name == place.ID || name == place.Name })
		return len(wanted) < before
	}
	places, err := s.listPlaces(ctx, in, len(wanted), takeIfWanted)
	if err != nil {
		return nil, err
	}
	_, searches := in.connector.(Searcher)
	for searches && len(wanted) > 0 {
		name := wanted[0]
		found, err := s.searchPlaces(ctx, in, name, maxOffered)
		if err != nil {
			return nil, err
		}
		for _, place := range found.Places {
			if takeIfWanted(place) {
				places = append(places, place)
			}
		}
		if slices.Contains(wanted, name) {
			break
		}
	}
	if len(wanted) > 0 {
		return nil, memory.FieldErrorf(memory.Invalid, "places",
			"%s does not list %.80q among its %s. Check that these credentials can see it.",
			in.info.Title, wanted[0], in.info.Places)
	}
	return places, nil
}

type PlaceSelection struct {
	ID     string   `json:"id"`
	Places []string `json:"places" max:"1000"`
}

// Follow adds places, and starts on their history.
func (s *Service) Follow(ctx context.Context, caller memory.Caller, selection PlaceSelection) error {
	in, err := s.find(ctx, caller, selection.ID, selection)
	if err != nil {
		return err
	}
	places, err := s.findPlaces(ctx, in, selection.Places)
	if err != nil {
		return err
	}
	return s.update(ctx, caller, in.ID, nil, func(ctx context.Context, in *integration) (string, error) {
		return followsNote(places), s.follow(ctx, in, places)
	})
}

func (s *Service) follow(ctx context.Context, in *integration, places []Place) error {
	if len(places) == 0 {
		return nil
	}
	if err := s.store.AddPlaces(ctx, in.ID, places); err != nil {
		return err
	}
	return s.requestRun(ctx, Job{in.ID, LanePull})
}

func followsNote(places []Place) string {
	if len(places) == 0 {
		return ""
	}
	names := lists.Map(places, func(place Place) string { return place.Name })
	return "Follows " + commaList(names) + "."
}

// Unfollow stops reading places. What they said stays.
func (s *Service) Unfollow(ctx context.Context, caller memory.Caller, selection PlaceSelection) error {
	return s.update(ctx, caller, selection.ID, selection, func(ctx context.Context, in *integration) (string, error) {
		feeds, err := s.store.Feeds(ctx, in.ID)
		if err != nil {
			return "", err
		}
		var names []string
		for _, feed := range feeds {
			if !slices.Contains(selection.Places, feed.ID) {
				continue
			}
			if err := s.store.DeletePlace(ctx, in.ID, feed.ID); err != nil {
				return "", err
			}
			names = append(names, feed.Name)
		}
		if len(names) == 0 {
			return "", access.ErrUnchanged
		}
		return "No longer follows " + commaList(names) + ".", nil
	})
}

// Sync brings forward the next pull, and the next try of whatever failed. A rate limit still holds.
func (s *Service) Sync(ctx context.Context, caller memory.Caller, ref Ref) error {
	in, err := s.find(ctx, caller, ref.ID, ref)
	if err != nil {
		return err
	}
	lanes, err := s.store.Lanes(ctx, in.Workspace)
	if err != nil {
		return err
	}
	for _, lane := range lanes {
		if lane.Integration != in.ID {
			continue
		}
		if err := s.requestRun(ctx, lane.Job); err != nil {
			return err
		}
	}
	return nil
}

type Upload struct {
	ID    string             `json:"id"`
	Files []files.Attachment `json:"-"`
}

// Import stores an archive, which a job then reads.
func (s *Service) Import(ctx context.Context, caller memory.Caller, upload Upload) error {
	return s.update(ctx, caller, upload.ID, upload, func(ctx context.Context, in *integration) (string, error) {
		if !in.info.Imports {
			return "", memory.Errorf(
				memory.Invalid, "%s has no export to import. Follow its %s instead.", in.info.Title, in.info.Places,
			)
		}
		feeds, err := s.store.Feeds(ctx, in.ID)
		if err != nil {
			return "", err
		}
		if in.Picked && len(feeds) == 0 {
			return "", memory.FieldErrorf(memory.Invalid, "file",
				"No %s are followed, so nothing in it would be read. Pick some first.", in.info.Places)
		}
		if len(upload.Files) != 1 {
			return "", memory.FieldErrorf(memory.Invalid, "file", "Choose one file.")
		}
		name := upload.Files[0].Name
		data := upload.Files[0].Data
		if _, err := openArchive(data); err != nil {
			return "", memory.FieldErrorf(memory.Invalid, "file", "%s", err)
		}
		added, err := s.store.AddArchive(ctx, in.ID, data)
		if err != nil {
			return "", err
		}
		if !added {
			return "", memory.FieldErrorf(
				memory.Conflict, "file", "An earlier archive is still being read. Upload this one when that is done.",
			)
		}
		return "Imports " + name + ".", s.requestRun(ctx, Job{in.ID, LaneImport})
	})
}
