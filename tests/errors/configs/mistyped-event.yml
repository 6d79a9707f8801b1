Damge: '*2'
