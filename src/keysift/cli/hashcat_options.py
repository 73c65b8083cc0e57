"""What keysift does with the options of hashcat 7.1 that it has no use for, and with their short forms."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ..errors import InputError

# Accepted, and without effect: they tune or switch off something that keysift doesn't have.
IDLE_EVERYWHERE = "-O --optimized-kernel-enable --force --logfile-disable"  # also in keysift's own commands
IDLE_SWITCHES = """--deprecated-check-disable --color-cracked --backend-ignore-hip --backend-ignore-metal -M
    --multiply-accel-disable --benchmark-all"""
IDLE_VALUES = """-c --segment-size --bitmap-min --bitmap-max --spin-damp --hook-threads --scrypt-tmto
    --metal-compiler-runtime --induction-dir --stdin-timeout-abort"""

# Refused, with what to do instead.
UNSUPPORTED = {
    """-g --generate-rules --generate-rules-func-min --generate-rules-func-max --generate-rules-func-sel
    --generate-rules-seed""": "write the rules to a file, and use -r",
    "-S --slow-candidates": "any axis of a job fills the device, so leave it out",
    "-n --kernel-accel -u --kernel-loops": "launches are sized by time; use --launch-ms",
    "--keep-guessing": "every hit is confirmed, so the first is right",
    "--self-test-disable": "self-tests are what makes 'not found' mean something, and take milliseconds",
    """-t --markov-threshold --markov-hcstat2 --markov-classic
    --markov-inverse""": "masks have one order, or --markov-disable",
    "--cpu-affinity": "use --threads, or the system's own command, such as taskset",
    "--backend-devices-keepfree": "use --device-memory",
    "-Y --backend-devices-virtmulti -R --backend-devices-virthost": "one job fills a device, so leave it out",
    "--bypass-delay --bypass-threshold": "keysift audit moves on from what doesn't pay; or use --runtime",
    "--hccapx-message-pair": "give keysift the capture itself, and it tries every pair",
    """--keyboard-layout-mapping --truecrypt-keyfiles --veracrypt-keyfiles --veracrypt-pim-start
    --veracrypt-pim-stop""": "keysift doesn't attack TrueCrypt and VeraCrypt",
    "--bridge-parameter1 --bridge-parameter2 --bridge-parameter3 --bridge-parameter4": "a plug-in can add a format",
    """-z --brain-client --brain-client-features --brain-server --brain-server-timer --brain-host --brain-port
    --brain-password --brain-session --brain-session-whitelist""": "--cluster shares a job, and repeats none of it",
}

# hashcat's long options that work in keysift.
SHARED = """--attack-mode --backend-devices --backend-ignore-cuda --backend-ignore-opencl --backend-info
    --backend-vector-width --benchmark --benchmark-max --benchmark-min --custom-charset1 --custom-charset2
    --custom-charset3 --custom-charset4 --custom-charset5 --custom-charset6 --custom-charset7 --custom-charset8
    --debug-file --debug-mode --dynamic-x --encoding-from --encoding-to --example-hashes --hash-copy --hash-info
    --hash-type --help --hex-charset --hex-salt --hex-wordlist --hwmon-disable --hwmon-temp-abort --identify --increment
    --increment-inverse --increment-max --increment-min --kernel-threads --keyspace --left --limit --loopback
    --machine-readable --markov-disable --nonce-error-corrections --opencl-device-types --outfile
    --outfile-autohex-disable --outfile-check-dir --outfile-check-timer --outfile-format --outfile-json
    --potfile-disable --potfile-path --progress-only --quiet --remove --remove-timer --restore --restore-disable
    --restore-file-path --rule-left --rule-right --rules-file --runtime --separator --session --show --skip
    --speed-only --status --status-json --status-timer --stdout --total-candidates --username --version
    --wordlist-autohex-disable --workload-profile"""
NAMES = " ".join([SHARED, IDLE_EVERYWHERE, IDLE_SWITCHES, IDLE_VALUES, *UNSUPPORTED]).split()


def written_out(arguments: Sequence[str], valued: Collection[str], own: Collection[str]) -> Iterator[str]:
    """Yield the arguments, with each prefix of one of hashcat's long options replaced by that option.

    The options of `valued` take a value. keysift's `own` can't be shortened, so a new one never makes a script's prefix
    ambiguous.
    """
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            yield from (word, *rest)
            return
        name, equals, value = word.partition("=")
        if name.startswith("--") and name not in NAMES and name not in own:
            fitting = [each for each in NAMES if each.startswith(name)]
            if len(fitting) > 1:
                raise InputError(f"{name} could be {', '.join(sorted(fitting)[:8])}; write more of it")
            word = fitting[0] + equals + value if fitting else word
        yield word
        if word in valued and (following := next(rest, None)) is not None:
            yield following
