package store

import "testing"

func TestLabelChannelAndParent(t *testing.T) {
	for _, channel := range []string{
		`"channel":"telegram"`, `"lastChannel":"telegram"`, `"deliveryContext":{"channel":"telegram"}`,
		`"origin":{"provider":"telegram"}`, `"delivery":{"kind":"external","context":{"channel":"telegram"}}`,
		`"channel":7,"origin":"x","lastChannel":"telegram"`,
	} {
		var s Session
		parseSessionInfo("k", []byte(`{"label":"Cron: mail","spawnedBy":"agent:main:main",`+channel+`}`)).describe(&s)
		same(t, [3]string{s.Label, s.Channel, s.SpawnedBy}, [3]string{"Cron: mail", "telegram", "agent:main:main"})
		same(t, s.hasDamagedInfo, false)
	}
}
