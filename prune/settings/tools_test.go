package settings

import "testing"

func TestWhichToolsMayBePruned(t *testing.T) {
	type list = []string
	for name, c := range map[string]struct {
		allow, deny list
		tool        string
		want        bool
	}{
		"no patterns":               {nil, nil, "read", true},
		"only blank ones":           {list{" "}, list{""}, "read", true},
		"not on the allow list":     {list{"exec"}, nil, "read", false},
		"not on the deny list":      {nil, list{"exec"}, "read", true},
		"deny wins":                 {list{"read"}, list{"*"}, "read", false},
		"trimmed and in any case":   {list{" READ "}, nil, "Read ", true},
		"a whole name":              {list{"read"}, nil, "reader", false},
		"wildcards":                 {list{"w*_*h"}, nil, "web_search", true},
		"that match nothing":        {list{"*re*ad*"}, nil, "read", true},
		"pieces may not overlap":    {list{"re*ead"}, nil, "read", false},
		"pieces keep their order":   {list{"*a*e*"}, nil, "read", false},
		"no other sign is a marker": {list{"re.d", "re?d"}, nil, "read", false},
	} {
		if got := (&Pruning{Allow: c.allow, Deny: c.deny}).Tools().Allows(c.tool); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
