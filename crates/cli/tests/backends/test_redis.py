"""Clusters of relays, on Redis as hosts really set it up."""

import subprocess

SERVER = ["redis-server", "--bind", "127.0.0.1", "--save", ""]


def ask(port, *command):
    command = ["redis-cli", "-p", port, *command]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True).stdout.strip()


def start_redis(machine, port, *flags):
    server = machine.start(*SERVER, "--port", port, *flags)
    machine.await_port(port)
    return server


def start_limited_redis(machine, port, *permissions):
    user = ["relay", "on", ">password", "~tickloom:*", "+@all", "-@dangerous", *permissions]
    return start_redis(machine, port, "--user", *user), f"redis://relay:password@127.0.0.1:{port}"


def start_relays(machine, *urls):
    relays = [machine.relay("--redis", url) for url in urls]
    machine.until(lambda: all(relay.is_ready() for relay in relays))
    return relays


def meet(machine, relays, room):
    """Two players who enter by different relays finish one match."""
    machine.finish(*[machine.bot(f"{relay.url}&room={room}") for relay in relays])


def test_rooms_are_found_without_dangerous_commands_even_after_a_restart_from_old_data(machine):
    [port] = machine.free_ports(1)
    redis, url = start_limited_redis(machine, port)
    relays = start_relays(machine, url, url)
    meet(machine, relays, "before")

    assert ask(port, "SAVE") == "OK"
    redis.kill()
    machine.until(lambda: not any(relay.is_ready() for relay in relays))
    start_limited_redis(machine, port)
    machine.until(lambda: ask(port, "EXISTS", "tickloom:1:settling") == "1")
    meet(machine, relays, "after")


def test_relay_that_lacks_a_permission_says_which_and_is_not_ready_until_it_has_it(machine):
    [port] = machine.free_ports(1)
    relay = machine.relay("--redis", start_limited_redis(machine, port, "-lpop")[1])
    machine.until(lambda: "'lpop'" in relay.log())
    assert not relay.is_ready() and "password" not in relay.log()
    assert ask(port, "ACL", "SETUSER", "relay", "+lpop") == "OK"
    machine.until(relay.is_ready)


def test_rooms_are_found_through_any_node_in_cluster_mode(machine):
    *nodes, first_bus, second_bus = machine.free_ports(4)
    for node, bus, slots in zip(nodes, (first_bus, second_bus), (0, 8192), strict=True):
        flags = ["--cluster-port", bus, "--cluster-config-file", f"{node}.conf"]
        start_redis(machine, node, "--cluster-enabled", "yes", *flags)
        assert ask(node, "CLUSTER", "ADDSLOTSRANGE", slots, slots + 8191) == "OK"
    assert ask(nodes[0], "CLUSTER", "MEET", "127.0.0.1", nodes[1], second_bus) == "OK"
    meet(machine, start_relays(machine, *(f"redis://127.0.0.1:{it}" for it in nodes)), "final")


def test_nobody_is_sent_to_a_relay_that_has_just_been_lost(machine):
    [port] = machine.free_ports(1)
    start_redis(machine, port)
    url = f"redis://127.0.0.1:{port}"
    # With so little space, one connection makes the other relay the better for a new room too.
    survivor = machine.relay("--redis", url, "--max-connections", 10)
    [lost] = start_relays(machine, url)
    machine.until(lambda: survivor.is_ready() and ask(port, "EXISTS", "tickloom:1:settling") == "0")
    waiting = machine.bot(lost.url)
    machine.until(lambda: "queue" in ask(port, "KEYS", "*"))

    for process in (lost.process, waiting):
        process.kill()
        process.wait()
    urls = [survivor.url, f"{survivor.url}&room=new"] * 2
    machine.finish(*map(machine.bot, urls))
