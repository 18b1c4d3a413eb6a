"""Between a CAS and XMI, for files, requests and other tools' projects alike."""
