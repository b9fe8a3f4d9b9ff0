maker/model/device:13/build(á!Jcom.example.appr>Scudo ERROR: internal map failure (NO MEMORY) requesting 64KB
‚
worker-1‚
worker-2‚
worker-3Š$€€€€€ø :[anon:scudo:secondary]Š€€Àø€€Àü :[stack]’YWá!2Rpthread_create failed: couldn't allocate 1069056-bytes mapped space: Out of memoryš