//! What a new file inherits from the one that it replaces. A file system may lack any of it.

use std::fs::{File, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

/// Gives `new` the owner, the rights and the user's attributes of the `old` file at `path`.
pub(super) fn inherit(path: &Path, old: &Metadata, new: &File) {
    #[cfg(target_os = "linux")]
    copy_user_attributes(path, new);
    let _ = fchown(new, Some(old.uid()), None);
    // Another group must not inherit the rights of the old one.
    let same_group = fchown(new, None, Some(old.gid())).is_ok();
    let kept = if same_group && copy_acl(path, new) { 0o777 } else { 0o707 };
    let _ = new.set_permissions(Permissions::from_mode(old.mode() & kept));
}

/// Copies tags, comments and the like. Linux limits the list, and each value, to 64 KiB.
#[cfg(target_os = "linux")]
fn copy_user_attributes(old: &Path, new: &File) {
    use rustix::fs::{XattrFlags, fsetxattr, getxattr, listxattr};

    let (mut names, mut value) = (vec![0_u8; 1 << 16], vec![0; 1 << 16]);
    let length = listxattr(old, &mut names[..]).unwrap_or(0);
    for name in names[..length].split(|&byte| byte == 0).filter(|name| name.starts_with(b"user.")) {
        let _ = getxattr(old, name, &mut value[..])
            .and_then(|length| fsetxattr(new, name, &value[..length], XattrFlags::empty()));
    }
}

/// Gives `new` the access list of `old`, or none if that has none. Says whether it worked.
///
/// With such a list, a mode's group bits are only a mask. Without it they would be rights.
#[cfg(target_os = "linux")]
fn copy_acl(old: &Path, new: &File) -> bool {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
    use rustix::io::Errno;

    const NAME: &str = "system.posix_acl_access";
    let mut list = vec![0; 1 << 16];
    let copied = match getxattr(old, NAME, &mut list[..]) {
        Ok(length) => return fsetxattr(new, NAME, &list[..length], XattrFlags::empty()).is_ok(),
        Err(Errno::NODATA) => fremovexattr(new, NAME),
        Err(error) => Err(error),
    };
    matches!(copied, Ok(()) | Err(Errno::NODATA | Errno::NOTSUP))
}

#[cfg(not(target_os = "linux"))]
fn copy_acl(_: &Path, _: &File) -> bool {
    true
}
