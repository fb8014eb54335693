package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// These keep a run within 256 descriptors, as SQLite takes up to three for each goroutine that reads a database.
const (
	mostConnections = 32
	// mostIdle also bounds the private copies that are kept.
	mostIdle = 8
)

// A pool has a finder's databases, and keeps only a few of them open. The others open again when they are read.
type pool struct {
	mutex sync.Mutex
	all   []*database
	// opened are those that may have a connection, the latest last.
	opened  []*database
	readers chan struct{}
	closed  bool
}

// find returns the database that a file is, if it is a known one.
func (p *pool) find(info fs.FileInfo) *database {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, d := range p.all {
		if os.SameFile(d.info, info) {
			return d
		}
	}
	return nil
}

// database returns the one value that stands for a file, by whatever path it is reached.
func (p *pool) database(path string, info fs.FileInfo) (*database, error) {
	if d := p.find(info); d != nil {
		return d, nil
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	target, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, err
	}
	d := &database{path: target, info: info, coldFolders: []string{coldFolder(absolute), coldFolder(target)}, pool: p}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.readers == nil {
		p.readers = make(chan struct{}, mostConnections)
	}
	p.all = append(p.all, d)
	return d, nil
}

// admit waits until another goroutine may read.
func (p *pool) admit() (done func()) {
	p.readers <- struct{}{}
	return func() { <-p.readers }
}

// makeRoomFor closes the databases that were opened longest ago and are not being read.
func (p *pool) makeRoomFor(next *database) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return fs.ErrClosed
	}
	var kept []*database
	idle, connections := 0, 0
	for _, d := range slices.Backward(p.opened) {
		if d == next {
			continue
		}
		if !d.mutex.TryLock() {
			kept = append(kept, d)
			continue
		}
		if d.connection != nil {
			idle, connections = idle+1, connections+d.connection.Stats().OpenConnections
			if idle < mostIdle && connections <= mostConnections {
				kept = append(kept, d)
			} else {
				d.disconnect()
			}
		}
		d.mutex.Unlock()
	}
	slices.Reverse(kept)
	p.opened = slices.Concat(kept, []*database{next})
	return nil
}

func (p *pool) close() {
	p.mutex.Lock()
	p.closed = true
	opened := p.opened
	p.mutex.Unlock()
	for _, d := range opened {
		d.mutex.Lock()
		d.disconnect()
		d.mutex.Unlock()
	}
}
