package wire

// This file is also compiled into every simulated program, as part of package syscall, so it imports nothing.

// Seats is how many machines a world has room for. The driver is machine 0.
const Seats = 32

// FirstHelper is the first machine that is no node. It and those after it run the user's clients and commands.
const FirstHelper = 16

// HelperPorts is the port of the driver's machine to which the first helper connects its standard input. Its
// standard output takes the next port, the second helper's input the one after that, and so on.
const HelperPorts = 7100

// The descriptors that a simulated process inherits. Only the driver has the last two.
const (
	MemoryFD = 3 + iota
	RootFD
	// BellFD is an eventfd(2), with which a process makes the host look at the board.
	BellFD
	HostFD
	OutputFD
)

// Root is the path by which simulated processes know the world's folder. It goes through RootFD, so it is
// the same wherever the folder really is, and works from C too.
const Root = "/proc/self/fd/4"

// MemorySize is the size of the file that a world's processes share. Only the pages that they touch take up memory.
const MemorySize int64 = 5 << 30

// A Board is the start of the shared file, and the only part of it that the host reads.
type Board struct {
	// Keeping comes first, because all that follows it is put back after a branch.
	Keeping Keeping
	// Holder is the machine whose turn it is, or HostSeat. Only its process may run, or change the shared file.
	Holder uint32
	Seed   uint64
	// Retransmit is the nanoseconds that TCP waits before it first sends lost data again.
	Retransmit int64
	// Now is the world's clock, in nanoseconds. It starts at Dawn.
	Now                    int64
	Digest, Packets, Turns uint64
	// Refusal is "kind: detail" and a zero byte, left by a process that ended because it could not be served.
	Refusal [512]byte
	Seats   [Seats]Seat
	Halt    Halt
	Stop    Stop
}

// HostSeat holds the turn while the world stands at a stop.
const HostSeat = Seats

// A Stop makes the world stand still between two turns. Nothing in the world can tell, unless it is amended there.
type Stop struct {
	// Origin is set by the driver. The stop comes After so many nanoseconds. There is none while either is 0.
	Origin, After int64
	// Machine is the one that met the stop, and that gets the turn back.
	Machine uint32
	// Amended is set by the host, and gives the driver the next turn.
	Amended bool
}

// Keeping is how the host gives orders to the processes of a stopped world, to one at a time.
type Keeping struct {
	// Orders has a futex for each machine, on which its kept process waits. It counts the orders so far.
	Orders [Seats]uint32
	// Wanted is the machine whose process is to become a kept one, plus 1.
	Wanted uint32
	// Copy says that the kept process is to fork, and not to go on itself.
	Copy bool
	// Done is set once the order has been carried out, by the process Pid. Errno says why it has not worked, if it has not.
	Done, Pid, Errno     uint32
	FileCount, LockCount uint32
	Files                [1024]OpenFile
	Locks                [256]Lock
}

// An OpenFile is a descriptor that a copy must open afresh, or it would share its position and locks with the kept
// process. A folder may also have been removed by an earlier branch, and made anew.
type OpenFile struct {
	// FD is -1 for the working directory.
	FD, Flags, Position int64
	// Path ends in a zero byte.
	Path [256]byte
}

// A Lock is held through a descriptor. Command is that of fcntl(2), or 0 for flock(2). A Length of 0 has no end.
type Lock struct {
	FD, Command, Start, Length int64
	Exclusive                  bool
}

// A Halt asks each process of one machine to wait for a debugger, once, in its first turn at or after a time.
type Halt struct {
	// Machine is 0 for none.
	Machine uint32
	// Waiting is a futex. The process sets it to 1, and the host back to 0.
	Waiting uint32
	From    int64
}

// Epoch is the wall clock, in Unix seconds, when the world's clock reads zero. The runtime has the same number.
const Epoch = 1_800_000_000

// Dawn is the clock's first reading. The runtime takes a reading of zero to mean "not read yet".
const Dawn = 1e9

// A Seat is the state of one machine's process.
type Seat struct {
	// Bell is the futex on which the process waits. It is rung after each change of Holder to this machine.
	Bell uint32
	// Waiting is 1 while the process waits for its turn, which the watchdog must not take for being stuck.
	Waiting uint32
	// Gone is set by the host when the process has ended, and Status is then its wait status.
	Gone, Status uint32
	// Rests counts the times that all of the process's goroutines were blocked.
	Rests uint64
}
