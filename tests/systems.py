"""What tests need to know about the system that they run on."""

import os
import sys

import pytest

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def is_private(path):
    """Whether only its owner can open the file: by its mode, or on Windows by its ACL."""
    if sys.platform != "win32":
        return os.stat(path).st_mode & 0o777 == 0o600
    import win32api
    import win32security as security

    token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
    user = security.GetTokenInformation(token, security.TokenUser)[0]
    acl = security.GetFileSecurity(os.fspath(path), security.DACL_SECURITY_INFORMATION).GetSecurityDescriptorDacl()
    allowed = [acl.GetAce(number)[-1] for number in range(acl.GetAceCount())]
    system = security.CreateWellKnownSid(security.WinLocalSystemSid)  # Wine reports it for every file
    return user in allowed and all(each in (user, system) for each in allowed)
