"""Loads Dask, and connects it: always over mutual TLS."""

from __future__ import annotations

import concurrent.futures
import importlib.util
import logging
import socket
import ssl
import sys
import time
from typing import Any

from ..errors import ClusterError
from .addresses import Address
from .folder import RENEW, Credentials

DaskClient = Any  # its methods have no annotations

PATIENCE = 10  # seconds for a scheduler to answer; it may have been started a moment ago
CERTIFICATE_EXPIRED = 10  # OpenSSL's code
# What a call of a Dask client raises when its scheduler is gone, depending on how far it has closed.
CONNECTION_LOST = (OSError, RuntimeError, AttributeError, concurrent.futures.CancelledError)


def require_dask() -> None:
    if importlib.util.find_spec("distributed") is None:
        raise ClusterError("a cluster needs Dask: install keysift's extra 'cluster'")


def load_dask() -> Any:
    """Import Dask, and silence it.

    Its log would only repeat our messages as tracebacks. A program that loaded it first keeps its own settings.
    """
    require_dask()
    first, distributed = "distributed" not in sys.modules, importlib.import_module("distributed")
    if first:
        for name in list(logging.root.manager.loggerDict):
            if name.partition(".")[0] in ("distributed", "tornado"):
                logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    return distributed


def security_of(credentials: Credentials) -> Any:
    """Return Dask's settings for mutual TLS.

    Dask takes a role's files by the kind of object that uses them; here they are all one's own.
    """
    own = {
        f"tls_{role}_{part}": credentials.own for role in ("scheduler", "worker", "client") for part in ("cert", "key")
    }
    return load_dask().Security(
        require_encryption=True,
        tls_ca_file=credentials.authority,
        tls_min_version=ssl.TLSVersion.TLSv1_3,
        tls_max_version=None,
        tls_ciphers=None,
        **own,
    )


def connect(address: Address, credentials: Credentials, *, patient: bool = True) -> DaskClient:
    """Return a Dask client of the scheduler, or raise a `ClusterError` that says why there is none.

    If `patient`, wait a moment for a scheduler that doesn't listen yet.
    """
    security = security_of(credentials)
    _try_handshake(address, security.get_connection_args("client")["ssl_context"], PATIENCE if patient else 0)
    try:
        return load_dask().Client(
            address.url, security=security, timeout=3 * PATIENCE, set_as_default=False, direct_to_workers=False
        )
    except (OSError, RuntimeError, ImportError) as error:
        raise ClusterError(f"the scheduler at {address} didn't accept us ({type(error).__name__})") from None


def _try_handshake(address: Address, context: ssl.SSLContext, seconds: float) -> None:
    """Make a TLS handshake of our own. It tells why there is no connection, which Dask doesn't."""
    deadline, scheduler = time.monotonic() + seconds, f"the scheduler at {address}"
    while True:
        try:
            plain = socket.create_connection((address.host, address.port), PATIENCE)
            break
        except (OSError, UnicodeError) as error:
            if not isinstance(error, ConnectionRefusedError) or time.monotonic() > deadline:
                cause = getattr(error, "strerror", None) or error
                raise ClusterError(f"can't reach {scheduler}: {cause}. Is `keysift cluster serve` running?") from None
            time.sleep(0.2)
    try:
        with plain, context.wrap_socket(plain) as secure:
            if not secure.recv(1):  # it speaks first, and only now can it refuse our certificate
                raise ConnectionResetError
    except ssl.SSLCertVerificationError as error:
        if error.verify_code == CERTIFICATE_EXPIRED:
            raise ClusterError(f"the certificate of {scheduler} has expired; {RENEW}, then start it again") from None
        raise ClusterError(
            f"{scheduler} has a certificate that these credentials don't trust ({error.verify_message}). "
            "Are they another cluster's?"
        ) from None
    except TimeoutError:
        raise ClusterError(f"{scheduler} doesn't answer") from None
    except OSError as error:
        cause = getattr(error, "reason", None) or type(error).__name__
        raise ClusterError(f"{scheduler} refused these credentials, or is none of keysift's ({cause})") from None
